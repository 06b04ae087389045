package io.seqgate.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads a {@link BackupFile} in one pass. Not thread-safe. */
final class BackupReader {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  /** Limits the header's length, so that a large file with no line breaks is rejected quickly. */
  private static final int MAX_HEADER_CHARS = 1024;

  /** What a valid file contains. */
  record Summary(int version, String takenAt, Completeness completeness, long recordCount) {}

  private final String inputName;
  private final BufferedReader in;
  private final BackupFile.Checksum checksum = new BackupFile.Checksum();

  private BackupReader(String inputName, BufferedReader in) {
    this.inputName = inputName;
    this.in = in;
  }

  /**
   * Reads {@code stream} into {@code sink}, and leaves it open. The checksum is on the last line,
   * so what the sink received is known to be valid only once this returns.
   *
   * @param inputName identifies the stream in error messages
   * @param sink may throw {@link IllegalArgumentException} to reject a record
   */
  static Summary read(String inputName, InputStream stream, BackupSink sink) throws IOException {
    BackupReader reader =
        new BackupReader(inputName, new BufferedReader(new InputStreamReader(stream, UTF_8)));
    BackupFile.Header header = reader.readHeader();
    return new Summary(
        header.version(),
        header.takenAt(),
        parseCompleteness(header.completeness()),
        reader.readRecords(sink));
  }

  private BackupFile.Header readHeader() throws IOException {
    StringBuilder firstLine = new StringBuilder();
    for (int c = in.read(); c >= 0 && firstLine.length() < MAX_HEADER_CHARS; c = in.read()) {
      if (c != '\n' && c != '\r' && c != BYTE_ORDER_MARK) {
        firstLine.append((char) c);
      } else if (!firstLine.toString().isBlank()) {
        break;
      }
    }
    String text = firstLine.toString().strip();
    JsonNode header = parseJson(text, JsonNode.class);
    if (header == null || !header.path("format").asString("").equals(BackupFile.FORMAT)) {
      throw new CommandException(
          inputName
              + " is not a Seqgate backup: it does not start with the header, in UTF-8. Unpack a"
              + " compressed one first; one in --format sql is for psql");
    }
    int version = header.path("version").asInt(0);
    if (version < BackupFile.VERSION_WITHOUT_RECEIPTS || version > BackupFile.VERSION) {
      throw new CommandException(
          "%s has format version %s, and this Seqgate reads versions %d to %d: use the release that wrote it"
              .formatted(
                  inputName,
                  header.path("version"),
                  BackupFile.VERSION_WITHOUT_RECEIPTS,
                  BackupFile.VERSION));
    }
    checksum.addLine(text);
    return new BackupFile.Header(
        BackupFile.FORMAT,
        version,
        header.path("taken_at").asString(""),
        header.path("completeness").asString(""));
  }

  /** An unknown name gives the least trust. */
  private static Completeness parseCompleteness(@Nullable String name) {
    if (name == null || name.isEmpty()) {
      return Completeness.COMPLETE;
    }
    return name.equals(BackupFile.COMPLETENESS_NAMES.get(Completeness.MAY_LAG))
        ? Completeness.MAY_LAG
        : Completeness.UNVERIFIED;
  }

  /** Returns the number of lines after the header. */
  private long readRecords(BackupSink sink) throws IOException {
    long recordCount = 0;
    SnapshotRecord lastRecord = null;
    for (String text = readNextLine(); text != null; text = readNextLine()) {
      recordCount++;
      BackupLine line = parseJson(text, BackupLine.class);
      if (line == null) {
        throw newCorruptFileError(
            "is cut off or altered: record " + recordCount + " cannot be read");
      }
      if (line.sha256() != null) {
        verifyEnd(line, lastRecord);
        return recordCount;
      }
      checksum.addLine(text);
      try {
        lastRecord = line.toRecord();
        sink.accept(lastRecord);
      } catch (IllegalArgumentException e) {
        throw newCorruptFileError(
            "was altered: record " + recordCount + " is invalid: " + e.getMessage());
      }
    }
    throw newCorruptFileError(
        "is cut off: it ends without a checksum after " + recordCount + " records");
  }

  private void verifyEnd(BackupLine checksumLine, @Nullable SnapshotRecord lastRecord)
      throws IOException {
    if (!checksumLine.equals(checksum.toLine())) {
      throw newCorruptFileError("was altered: its checksum does not match");
    }
    if (!(lastRecord instanceof SnapshotRecord.End)) {
      throw newCorruptFileError("was altered: the record before its checksum is not next_id");
    }
    if (readNextLine() != null) {
      throw newCorruptFileError("was altered: it goes on after its checksum");
    }
  }

  private @Nullable String readNextLine() throws IOException {
    String line = in.readLine();
    while (line != null && line.isBlank()) {
      line = in.readLine();
    }
    return line == null ? null : line.strip();
  }

  /**
   * Returns null if {@code text} is invalid. Jackson's message is dropped, because it would quote
   * the line, which may contain a password verifier.
   */
  private static <T> @Nullable T parseJson(String text, Class<T> type) {
    try {
      return BackupFile.JSON.readValue(text, type);
    } catch (JacksonException _) {
      return null;
    }
  }

  private CommandException newCorruptFileError(String reason) {
    return new CommandException(inputName + " " + reason + ". Nothing was restored");
  }
}
