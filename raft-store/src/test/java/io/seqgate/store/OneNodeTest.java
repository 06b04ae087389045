package io.seqgate.store;

import static io.seqgate.store.TestStores.allocateValues;
import static io.seqgate.store.TestStores.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OneNodeTest {
  @TempDir Path directory;

  @Test
  void restartAfterLogPurgeContinuesSequence() throws IOException {
    RaftStore.init(directory, InitOptions.SINGLE_NODE);
    try (RaftStore node = open(directory, 100)) {
      TestStores.createSequence(node, "invoices", Map.of());
      assertThat(allocateValues(node, "invoices", 3000)).isEqualTo(3000);
    }
    try (Stream<Path> files = Files.walk(directory.resolve("log"))) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .as("segments")
          .filteredOn(name -> name.startsWith("log_"))
          .hasSizeBetween(1, 6)
          .noneMatch(name -> name.startsWith("log_0-"));
    }
    try (RaftStore node = open(directory)) {
      assertThat(allocateValues(node, "invoices", 1)).isEqualTo(3001);
      assertThat(node.getCluster().listMembers().join())
          .containsExactly(new Cluster.Member("n1", Cluster.Role.LEADER, null, null, 0));
      assertThatThrownBy(() -> node.getCluster().addMember("n2", "127.0.0.1:7433").join())
          .hasMessageContaining("restart it with --peer-address");
      assertThatThrownBy(() -> node.getCluster().removeMember("n1", false).join())
          .hasMessageContaining("the only member");
    }
  }

  @Test
  void entryLargerThanRatisLimitSurvivesRestart() {
    Map<String, String> attributes = Map.of("comment", "x".repeat(3_000_000));
    RaftStore.init(directory, InitOptions.SINGLE_NODE);
    try (RaftStore node = open(directory)) {
      TestStores.createSequence(node, "large", attributes);
    }
    try (RaftStore node = open(directory)) {
      assertThat(node.getStore().findEntry(TestStores.toName("large")).attributes())
          .isEqualTo(attributes);
    }
  }

  @Test
  void openIgnoresEmptyRatisBootstrapFile() throws IOException {
    RaftStore.init(directory, InitOptions.SINGLE_NODE);
    Path groupDirectory = DurableFiles.listFiles(directory.resolve("log")).getFirst();
    Files.createFile(groupDirectory.resolve("current/raft-meta.bootstrap"));
    try (RaftStore node = open(directory)) {
      TestStores.createSequence(node, "invoices", Map.of());
      assertThat(allocateValues(node, "invoices", 1)).isEqualTo(1);
    }
  }

  @Test
  void dataDirectoryIsPrivateAndLockedWhileOpen() throws IOException {
    RaftStore.init(directory, InitOptions.SINGLE_NODE);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)))
        .isEqualTo("rwx------");
    try (RaftStore node = open(directory)) {
      assertThat(node.getNodeName()).isEqualTo("n1");
      assertThatThrownBy(() -> open(directory)).hasMessageContaining("is in use");
    }
    assertThatThrownBy(() -> RaftStore.init(directory, InitOptions.SINGLE_NODE))
        .hasMessageContaining("already a Seqgate store");
  }

  @Test
  void openRequiresStoreAndInitRequiresEmptyDirectory() throws IOException {
    assertThatThrownBy(() -> open(directory.resolve("typo"))).hasMessageContaining("seqgate init");
    Path file = Files.writeString(directory.resolve("notes"), "unrelated");
    assertThatThrownBy(() -> open(file)).hasMessageContaining("not a Seqgate store");
    assertThatThrownBy(() -> RaftStore.init(directory, InitOptions.SINGLE_NODE))
        .hasMessageContaining("not empty");
    assertThat(directory.toFile().list()).containsExactly("notes");
  }

  @Test
  void openAfterFailedCreateIsRejected() {
    assertThatThrownBy(() ->
            RaftStore.create(
                directory,
                store -> {
                  throw new IllegalStateException("interrupted");
                }))
        .hasMessage("interrupted");
    assertThatThrownBy(() -> open(directory)).isInstanceOf(StoreException.class);
  }

  @Test
  void initWithBlockSizeChangesClusterIdOrRejectsJoin() throws IOException {
    assertThat(initAndReadClusterId("n1", 1))
        .isEqualTo(initAndReadClusterId("n2", 1))
        .isNotEqualTo(initAndReadClusterId("n3", 0));

    InitOptions joining = new InitOptions("n4", null, "localhost:4", 1);
    assertThatThrownBy(() -> RaftStore.init(directory.resolve("n4"), joining))
        .hasMessageContaining("omit --block-size");
  }

  /** Initial members with different cluster ids reject each other. */
  private String initAndReadClusterId(String initialMember, long blockSize) throws IOException {
    String peers = "n1=localhost:1,n2=localhost:2,n3=localhost:3";
    RaftStore.init(
        directory.resolve(initialMember), new InitOptions(initialMember, peers, null, blockSize));
    try (DataDirectory dataDirectory = DataDirectory.open(directory.resolve(initialMember))) {
      return dataDirectory.getIdentity().clusterId();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n1  | n2=localhost:1                |             | must list this node
          n1  | n1=localhost                  |             | write HOST:PORT
          n1  | n1=localhost:70000            |             | write HOST:PORT
          n1  | n1=0.0.0.0:1                  |             | cannot connect to
          n1  | localhost:1                   |             | write NAME=HOST:PORT
          n1  | n1=localhost:1,n2=localhost:1 |             | each peer needs its own
          n1  | n1=localhost:1,n1=localhost:2 |             | each peer needs its own
          a/b | a/b=localhost:1               |             | not a node name
              | n1=localhost:1                |             | specify --node
          n1  | n1=localhost:1                | localhost:1 | not both
          """)
  void initWithInvalidOptionsReportsCause(String node, String peers, String join, String message) {
    assertThatThrownBy(() -> RaftStore.init(directory, new InitOptions(node, peers, join, 0)))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining(message);
    assertThat(directory).isEmptyDirectory();
  }
}
