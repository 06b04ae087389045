package io.seqgate.store.transport;

import io.seqgate.store.storage.BootHistory;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.NodeIdentity;

/**
 * What a node reports about its own data directory in a handshake. All of it is durable.
 *
 * @param admitted whether the directory has ever been admitted, so that its cluster has formed
 * @param finalClusterId see {@link NodeIdentity#computeFinalClusterId}
 */
record DirectoryState(boolean admitted, String finalClusterId, BootHistory history) {
  static DirectoryState of(DataDirectory directory) {
    NodeIdentity identity = directory.getIdentity();
    return new DirectoryState(
        identity.admitted(),
        identity.computeFinalClusterId(),
        directory.getBootFile().getHistory());
  }
}
