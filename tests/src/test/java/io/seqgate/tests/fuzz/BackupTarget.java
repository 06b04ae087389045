package io.seqgate.tests.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.seqgate.gateway.backup.BackupForFuzzing;
import io.seqgate.gateway.failure.CommandException;
import io.seqgate.store.api.Store;
import io.seqgate.store.node.MemoryStore;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Fuzzes the backup parser. Each input must be either restored or rejected, both as given and with
 * a corrected checksum.
 */
public final class BackupTarget {
  private static final Path SAMPLE = ProgramLocator.getResource("fuzz/backup.jsonl");
  private static final Path FILE = TempResources.createFile("backup.jsonl", "");

  private BackupTarget() {}

  /**
   * Returns copies of the sample backup, each with one value replaced. Random mutations rarely
   * produce valid JSON.
   */
  static List<byte[]> createSeeds() throws IOException {
    String sample = Files.readString(SAMPLE);
    return Pattern.compile("(?<=\":)(?=(\\d+|\"[^\"]*\"|\\{[^{}]*}))")
        .matcher(sample)
        .results()
        .flatMap(value ->
            Stream.of("null", "-1", "" + Long.MAX_VALUE)
                .map(replacement ->
                    sample.substring(0, value.start())
                        + replacement
                        + sample.substring(value.end(1))))
        .map(seed -> seed.getBytes(UTF_8))
        .toList();
  }

  static void restoreSample(Store store) {
    try {
      BackupForFuzzing.restore(SAMPLE, store);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void fuzzerInitialize() {
    try (MemoryStore store = MemoryStore.open()) {
      restoreSample(store.getStore());
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException, NoSuchAlgorithmException {
    tryRestore(input);
    String body =
        new String(input, UTF_8)
            .lines()
            .filter(line -> !line.isBlank() && !line.contains("sha256"))
            .map(line -> line.strip() + "\n")
            .collect(joining());
    byte[] checksum = MessageDigest.getInstance("SHA-256").digest(body.getBytes(UTF_8));
    tryRestore(
        (body + "{\"sha256\":\"" + HexFormat.of().formatHex(checksum) + "\"}\n").getBytes(UTF_8));
  }

  private static void tryRestore(byte[] backup) throws IOException {
    try (MemoryStore store = MemoryStore.open()) {
      BackupForFuzzing.restore(Files.write(FILE, backup), store.getStore());
    } catch (CommandException _) {
      // Rejecting an invalid backup is the expected result.
    }
  }
}
