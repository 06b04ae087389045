package io.seqgate.store.ratis.workaround;

import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import java.io.IOException;

/** A member's files, verified and ready for Ratis to load. */
public record VerifiedStorage(
    DataDirectory directory,
    LmdbKeyValueStore keyValueStore,
    RaftLogDirectory logDirectory,
    AppliedIndexFile appliedIndexFile) {
  /**
   * Verifies and repairs the log, and deletes unfinished snapshot transfers. Throws a {@code
   * StoreException} if the log is corrupt.
   */
  public static VerifiedStorage verify(DataDirectory directory, LmdbKeyValueStore keyValueStore)
      throws IOException {

    RaftLogDirectory logDirectory =
        new RaftLogDirectory(directory, directory.getIdentity().clusterId());
    AppliedIndexFile appliedIndexFile = AppliedIndexFile.open(directory.getAppliedIndexFile());
    RaftLogVerifier.verifyAndRepair(
        logDirectory,
        keyValueStore.getCheckpoint(),
        Math.max(appliedIndexFile.getIndex(), directory.getSyncedAppliedIndex()),
        WritePattern.of(directory.getIdentity().address().isEmpty(), directory.getFormatVersion()));

    DurableFiles.deleteRecursively(directory.getTransferDirectory());
    return new VerifiedStorage(directory, keyValueStore, logDirectory, appliedIndexFile);
  }
}
