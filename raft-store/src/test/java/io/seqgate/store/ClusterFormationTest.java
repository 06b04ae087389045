package io.seqgate.store;

import static io.seqgate.store.TestStores.allocateValues;
import static io.seqgate.store.TestStores.open;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.transport.AdminRequest;
import io.seqgate.store.transport.AdminResponse;
import io.seqgate.store.transport.PeerTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterFormationTest implements PeerTransport.Listener {
  @Test
  void memberKilledBeforeItsFirstEntryCompletesMajority(@TempDir Path root) throws IOException {
    List<String> names = List.of("n1", "n2", "n3");
    String peers = TestStores.newPeerListOnFreePorts(names);
    names.forEach(
        name -> RaftStore.init(root.resolve(name), new InitOptions(name, peers, null, 0)));

    // n3 takes part in the handshakes, but never acts on its admission.
    try (DataDirectory n3 = DataDirectory.open(root.resolve("n3"))) {
      n3.verifyBootFile();
      try (PeerTransport transport = new PeerTransport(n3, null, this);
          RaftStore n1 = open(root.resolve("n1"));
          RaftStore _ = open(root.resolve("n2"))) {
        transport.updateConnections();
        TestStores.createSequence(n1, "invoices", Map.of());
        assertThat(allocateValues(n1, "invoices", 1)).isOne();
      }
    }

    try (RaftStore _ = open(root.resolve("n1"));
        RaftStore n3 = open(root.resolve("n3"))) {
      assertThat(allocateValues(n3, "invoices", 1)).isEqualTo(2);
    }
  }

  @Override
  public AdminResponse handleAdminRequest(AdminRequest request) {
    return new AdminResponse.NotLeader();
  }

  @Override
  public void onMessage(byte[] message) {}

  @Override
  public void onPeerConnected(String node) {}

  @Override
  public void onRemovedFromCluster() {}
}
