package io.seqgate.store.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/** The content of a text file of {@code name=value} lines, the last of which is a checksum. */
record TextFields(Map<String, String> values) {
  private static final String HEADER = "# Written by Seqgate. Do not edit or copy.\n";
  private static final String CHECKSUM_PREFIX = "checksum=";

  static byte[] encode(String... lines) {
    String body = HEADER + String.join("\n", lines) + "\n";
    return (body + formatChecksumLine(body)).getBytes(UTF_8);
  }

  /**
   * Reads {@code file}, and throws a {@link StoreException} if it is corrupt.
   *
   * @param parser throws an {@link IllegalArgumentException} for an invalid value
   */
  static <T> T readFile(Path file, Function<TextFields, T> parser) throws IOException {
    String text = new String(Files.readAllBytes(file), UTF_8);
    String body = text.substring(0, Math.max(0, text.lastIndexOf(CHECKSUM_PREFIX)));
    if (body.isEmpty() || !text.equals(body + formatChecksumLine(body))) {
      throw StoreException.forCorruptFile(file, "its checksum does not match");
    }
    try {
      return parser.apply(new TextFields(Membership.parsePairs(body, "\n")));
    } catch (IllegalArgumentException _) {
      throw StoreException.forCorruptFile(file, "a field is missing or cannot be parsed");
    }
  }

  String getString(String name) {
    String value = values.get(name);
    if (value == null) {
      throw new IllegalArgumentException("missing field " + name);
    }
    return value;
  }

  long getLong(String name) {
    return Long.parseLong(getString(name));
  }

  Map<String, String> getPairs(String name) {
    return Membership.parsePairs(getString(name));
  }

  private static String formatChecksumLine(String body) {
    byte[] bytes = body.getBytes(UTF_8);
    return CHECKSUM_PREFIX
        + Integer.toHexString(Checkpoint.computeCrc(bytes, 0, bytes.length))
        + "\n";
  }
}
