package io.seqgate.store.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What is readable of one commit in a corrupt LMDB file. The file holds its last two commits, which
 * share only the pages that the last did not change, so one of them is often intact.
 *
 * @param checkpoint null if its record is unreadable
 * @param intact whether the records match the checkpoint's digest. If not, any may be missing or
 *     altered.
 */
public record SalvagedTables(
    Path file, int metaOffset, @Nullable Checkpoint checkpoint, boolean intact) {

  /** Returns the latest intact commit, or else the latest one that has a meta page. */
  public static Optional<SalvagedTables> findBestCommit(Path file) throws IOException {
    List<SalvagedTables> commits = new ArrayList<>();
    // The second meta page is one page into the file, and the first may not say what that size is.
    for (int offset = 0;
        offset <= LmdbFileVerifier.MAX_PAGE_BYTES && Files.exists(file);
        offset = Math.max(2 * offset, LmdbFileVerifier.MIN_PAGE_BYTES)) {
      SalvagedTables commit = LmdbFileVerifier.salvageCommit(file, offset, (_, _) -> {});
      if (commit != null) {
        commits.add(commit);
      }
    }
    return commits.stream()
        .max(
            Comparator.comparing(SalvagedTables::intact)
                .thenComparingLong(SalvagedTables::getIndex));
  }

  /** Returns the index of the last log entry that the records include, or -1 if it is unknown. */
  public long getIndex() {
    return checkpoint == null ? -1 : checkpoint.index();
  }

  /**
   * Passes each readable key and its value to {@code consumer}, in key order if they are intact.
   */
  public void readRecords(BiConsumer<byte[], byte[]> consumer) throws IOException {
    LmdbFileVerifier.salvageCommit(file, metaOffset, consumer);
  }
}
