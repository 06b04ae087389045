package io.seqgate.tests.fuzz;

import static io.seqgate.tests.protocol.RawClient.encodeQuery;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Fuzzes SQL. Each line of the input is sent as a simple query, all in one session. */
public final class SqlTarget {
  private static final String PRELUDE =
      InProcessServer.STARTUP_PACKET
          + encodeQuery("CREATE SEQUENCE s; CREATE SCHEMA app; CREATE ROLE r");

  private static InProcessServer server;

  private SqlTarget() {}

  public static void fuzzerInitialize() {
    server = new InProcessServer();
    // The first attempts load classes, which can exceed the statement timeout.
    Poller.waitUntil(
        "a session works",
        () ->
            server
                .exchangeBytes(PRELUDE + InProcessServer.TERMINATE, false)
                .contains("CREATE ROLE\0"));
  }

  /**
   * Returns every statement of the differential test scripts, and the lines of {@code seeds.sql}.
   */
  static List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    try (Stream<Path> scripts = Files.list(ProgramLocator.getResource("differential"))) {
      for (Path script : scripts.sorted().toList()) {
        Files.readAllLines(script, ISO_8859_1).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("--"))
            .forEach(line -> seeds.add(line.getBytes(ISO_8859_1)));
      }
    }
    Files.readAllLines(ProgramLocator.getResource("fuzz/seeds.sql"), ISO_8859_1)
        .forEach(line -> seeds.add(line.replace("; ", "\n").getBytes(ISO_8859_1)));
    return seeds;
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    String text = new String(input, ISO_8859_1).replace('\0', ' ');
    if (text.contains("statement_timeout")) {
      return;
    }
    StringBuilder bytes = new StringBuilder(PRELUDE);
    text.lines().map(RawClient::encodeQuery).forEach(bytes::append);
    server.exchangeBytes(bytes + InProcessServer.TERMINATE, false);
  }
}
