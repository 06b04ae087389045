package io.seqgate.store;

import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Transaction;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Opens and uses real stores in the test process. */
final class TestStores {
  private TestStores() {}

  static RaftStore open(Path directory, int checkpointEntries) {
    StoreOptions options = new StoreOptions(Duration.ofMillis(300), null, null, checkpointEntries);
    return RaftStore.open(directory, options, (_, _) -> {});
  }

  static RaftStore open(Path directory) {
    return open(directory, StoreOptions.DEFAULTS.checkpointEntries());
  }

  static String newPeerListOnFreePorts(List<String> nodeNames) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    StringJoiner peers = new StringJoiner(",");
    for (String name : nodeNames) {
      sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
      peers.add(name + "=127.0.0.1:" + sockets.getLast().getLocalPort());
    }
    for (ServerSocket socket : sockets) {
      socket.close();
    }
    return peers.toString();
  }

  static EntryName toName(String sequence) {
    return new EntryName(EntryName.PUBLIC_SCHEMA_ID, sequence);
  }

  /** Creates a sequence with block size 1, so that each value takes one log entry. */
  static void createSequence(RaftStore node, String sequence, Map<String, String> attributes) {
    node.getStore().ensureReady().join();
    Transaction transaction = node.getStore().newTransaction();
    transaction
        .createEntry(toName(sequence), attributes, SequenceState.of(SequenceOptions.COUNTER))
        .join();
    transaction.commit().join();
  }

  /** Allocates {@code count} values one at a time, and returns the last. */
  static long allocateValues(RaftStore node, String sequence, int count) {
    node.getStore().ensureReady().join();
    long id = node.getStore().findEntry(toName(sequence)).id();
    Transaction transaction = node.getStore().newTransaction();
    long last = 0;
    for (int i = 0; i < count; i++) {
      last = transaction.allocateRange(id, 1, 1).join().first();
    }
    return last;
  }
}
