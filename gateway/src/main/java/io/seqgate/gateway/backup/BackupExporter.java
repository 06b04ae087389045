package io.seqgate.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.gateway.terminal.Progress;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.recovery.StoppedStore;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;

/** Writes one backup to a stream, which it flushes and leaves open. Not thread-safe. */
final class BackupExporter {
  private final BackupFormat format;
  private final Writer out;
  private final PrintWriter err;

  BackupExporter(BackupFormat format, OutputStream out, PrintWriter err) {
    this.format = format;
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
    this.err = err;
  }

  void exportFromNode(Connection connection) throws IOException, SQLException {
    Instant takenAt = Instant.now();
    boolean needsReceipts = format == BackupFormat.JSONL;
    try (BackupDownloader downloader = new BackupDownloader(connection, needsReceipts);
        Progress progress = newProgress()) {
      int version = BackupFile.VERSION;
      if (needsReceipts && !downloader.supportsReceipts()) {
        version = BackupFile.VERSION_WITHOUT_RECEIPTS;
        err.println(
            "seqgate: the node runs a release that cannot export keys, so this backup has none;"
                + " upgrade the node, and take another");
      }
      downloader.download(createSink(version, takenAt, Completeness.COMPLETE, progress));
    }
    out.flush();
  }

  void exportFromDirectory(StoppedStore store) throws IOException {
    try (Progress progress = newProgress()) {
      BackupSink sink =
          createSink(BackupFile.VERSION, store.lastEntryTime(), store.completeness(), progress);
      for (Iterator<SnapshotRecord> records = store.snapshot().listRecords().iterator();
          records.hasNext(); ) {
        sink.accept(records.next());
      }
    }
    out.flush();
  }

  private Progress newProgress() {
    return new Progress(err, "written", 0);
  }

  private BackupSink createSink(
      int version, Instant takenAt, Completeness completeness, Progress progress)
      throws IOException {
    Instant headerTime = takenAt.truncatedTo(ChronoUnit.SECONDS);
    BackupSink writer =
        switch (format) {
          case JSONL -> new BackupWriter(out, version, headerTime, completeness);
          case SQL -> new SqlDumpWriter(out, headerTime);
        };
    return record -> {
      writer.accept(record);
      progress.add(1);
    };
  }
}
