package io.seqgate.gateway.backup;

import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.api.Store;
import java.io.IOException;

/** Receives a backup's records, in the order of {@link Store.Snapshot#listRecords}. */
@FunctionalInterface
interface BackupSink {
  void accept(SnapshotRecord record) throws IOException;
}
