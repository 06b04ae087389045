package io.seqgate.gateway.backup;

import io.seqgate.store.api.Store;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/** Opens this package to the fuzzers. */
public final class BackupForFuzzing {
  private BackupForFuzzing() {}

  /** The two passes of {@code seqgate restore --skip 10}, into any store. */
  public static void restore(Path file, Store store) throws IOException {
    try (FileChannel input = FileChannel.open(file)) {
      PrintWriter silent = new PrintWriter(Writer.nullWriter());
      RestoreJob.verify(file.toString(), input, new SkipRules(List.of("10")), silent)
          .loadInto(store);
    }
  }
}
