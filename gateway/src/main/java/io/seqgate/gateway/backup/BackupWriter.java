package io.seqgate.gateway.backup;

import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;

/** Writes a {@link BackupFile}. Not thread-safe. */
final class BackupWriter implements BackupSink {
  private final Writer out;
  private final BackupFile.Checksum checksum = new BackupFile.Checksum();

  BackupWriter(Writer out, int version, Instant takenAt, Completeness completeness)
      throws IOException {
    this.out = out;
    writeLine(
        new BackupFile.Header(
            BackupFile.FORMAT,
            version,
            takenAt.toString(),
            BackupFile.COMPLETENESS_NAMES.get(completeness)));
  }

  @Override
  public void accept(SnapshotRecord record) throws IOException {
    writeLine(BackupLine.of(record));
    if (record instanceof SnapshotRecord.End) {
      writeLine(checksum.toLine());
    }
  }

  private void writeLine(Object line) throws IOException {
    String text = BackupFile.JSON.writeValueAsString(line);
    checksum.addLine(text);
    out.write(text);
    out.write('\n');
  }
}
