package io.seqgate.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON Lines format: a header, a line for each gap, entry and receipt, the next id, and a
 * checksum.
 */
final class BackupFile {
  static final String FORMAT = "seqgate-backup";

  /** The format of the first release, which has no lines for receipts. */
  static final int VERSION_WITHOUT_RECEIPTS = 1;

  /** The latest version. A new kind of line needs a new version. */
  static final int VERSION = 2;

  static final Map<Completeness, String> COMPLETENESS_NAMES =
      Map.of(Completeness.MAY_LAG, "may_lag", Completeness.UNVERIFIED, "unverified");

  static final ObjectMapper JSON =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .changeDefaultPropertyInclusion(_ -> JsonInclude.Value.ALL_NON_NULL)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  /**
   * The first line.
   *
   * @param completeness a value of {@link #COMPLETENESS_NAMES}, or null for a complete backup
   */
  record Header(String format, int version, String takenAt, @Nullable String completeness) {}

  private BackupFile() {}

  /**
   * The SHA-256 of the lines added so far. Each line is hashed with one LF, so a copy that was
   * converted to CRLF still matches. Not thread-safe.
   */
  static final class Checksum {
    private final MessageDigest digest;

    Checksum() {
      try {
        digest = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("every JRE has SHA-256", e);
      }
    }

    void addLine(String line) {
      digest.update(line.getBytes(UTF_8));
      digest.update((byte) '\n');
    }

    /** Returns the file's last line, which holds the checksum. */
    BackupLine toLine() {
      return BackupLine.ofChecksum(HexFormat.of().formatHex(digest.digest()));
    }
  }
}
