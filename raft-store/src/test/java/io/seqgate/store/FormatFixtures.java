package io.seqgate.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** The bytes that the first release wrote, from {@code format-version-1.properties}. */
public final class FormatFixtures {
  private static final String TABLE_PREFIX = "table.";
  private static final Properties FIXTURES = loadFixtures();

  private FormatFixtures() {}

  public static byte[] getBytes(String name) {
    return HexFormat.of().parseHex(requireNonNull(FIXTURES.getProperty(name), name));
  }

  /** Returns the key-value pairs that resulted from applying the fixtures log.1 to log.7. */
  public static Map<byte[], byte[]> getKeyValuePairs() {
    Map<byte[], byte[]> pairs = new TreeMap<>(Arrays::compareUnsigned);
    for (String name : FIXTURES.stringPropertyNames()) {
      if (name.startsWith(TABLE_PREFIX)) {
        pairs.put(HexFormat.of().parseHex(name.substring(TABLE_PREFIX.length())), getBytes(name));
      }
    }
    return pairs;
  }

  private static Properties loadFixtures() {
    try (InputStream input =
        FormatFixtures.class.getResourceAsStream("/format-version-1.properties")) {
      Properties fixtures = new Properties();
      fixtures.load(input);
      return fixtures;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
