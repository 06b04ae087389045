package io.seqgate.tests.clients;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProgramLocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** A code block of {@code docs/clients.md}. {@code client} is the heading above it. */
record Snippet(String client, String language, String code) {
  private static final Pattern SECTION_PATTERN =
      Pattern.compile("(?ms)^### ([^\n]+)\n(?:(?!^#).)*?^```(\\w+)\n(.*?)^```");

  static List<Snippet> loadAll() {
    try {
      return SECTION_PATTERN
          .matcher(Files.readString(ProgramLocator.CHECKOUT.resolve("docs/clients.md")))
          .results()
          .map(match -> new Snippet(match.group(1), match.group(2), match.group(3)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Snippet findByClient(String client) {
    return loadAll().stream()
        .filter(snippet -> snippet.client.equals(client))
        .findAny()
        .orElseThrow();
  }

  /** Returns the code with the default port replaced by the port of {@code server}. */
  String getCodeFor(Endpoint server) {
    return code.replace("7432", "" + server.getPort());
  }

  @Override
  public String toString() {
    return client;
  }
}
