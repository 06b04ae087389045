package io.seqgate.tests.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.TestDirectories;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A power loss together with damage to acknowledged log entries never repeats a value. */
@Tag("slow")
class LogDamageIT {
  private static final int SECTOR_BYTES = 512;
  private static final int MAX_SEGMENT_BYTES = 1 << 20;
  private static final int ISSUED_COUNT = 300;

  @Test
  void zeroedSectorEarlyInSegmentIsRefused() throws IOException {
    try (SeqgateNode node = SeqgateNode.init("--block-size", 1).start()) {
      allocateAndLosePower(node, node);
      editOpenSegment(node, (bytes, _) -> Arrays.fill(bytes, 4096, 4096 + SECTOR_BYTES, (byte) 0));

      assertThat(startAndAllocate(node)).contains("is corrupt", "seqgate backup");
    }
  }

  /** The start succeeds if a zero byte at the end of the entry makes it look like a torn write. */
  @Test
  void flippedBitInLastEntryRepeatsNoValue() throws IOException {
    try (SeqgateNode node = SeqgateNode.init("--block-size", 1).start()) {
      allocateAndLosePower(node, node);
      editOpenSegment(node, (bytes, endOffset) -> bytes[endOffset - 9] ^= 1);

      assertThat(startAndAllocate(node)).containsAnyOf("is corrupt", "next " + (ISSUED_COUNT + 1));
    }
  }

  /** The start is refused if the sector held more entries than one write can. */
  @Test
  void zeroedLastSectorRepeatsNoValue() throws IOException {
    try (SeqgateNode node = SeqgateNode.init("--block-size", 1).start()) {
      allocateAndLosePower(node, node);
      editOpenSegment(node, (bytes, endOffset) -> zeroSectorsBefore(bytes, endOffset, 1));

      assertThat(startAndAllocate(node)).containsAnyOf("is corrupt", "next " + (ISSUED_COUNT + 1));
    }
  }

  @Test
  void emptiedSegmentWithoutAppliedIndexIsRefused() throws IOException {
    try (SeqgateNode node = SeqgateNode.init("--block-size", 1).start()) {
      allocateAndLosePower(node, node);
      Files.delete(node.getDirectory().resolve("applied"));
      Files.write(findOpenSegment(node), new byte[0]);

      assertThat(startAndAllocate(node)).contains("applied is corrupt", "seqgate backup");
    }
  }

  @Test
  void followerWithZeroedLastEntriesKeepsThemWhileLeaderIsDown() throws IOException {
    try (TestCluster cluster = TestCluster.init(3, "--block-size", 1).start()) {
      SeqgateNode leader = cluster.awaitLeader();
      List<SeqgateNode> followers = cluster.listFollowers();
      SeqgateNode damaged = followers.getFirst();
      SeqgateNode lagging = followers.getLast();
      lagging.kill();
      allocateAndLosePower(leader, damaged);
      leader.kill();
      // Lease renewals may follow the last allocation, so one sector may not reach it.
      editOpenSegment(damaged, (bytes, endOffset) -> zeroSectorsBefore(bytes, endOffset, 4));

      lagging.launch();
      damaged.launch();

      try (SqlConnection sql = cluster.awaitLeader().connect()) {
        assertThat(sql.queryLong("SELECT nextval('invoices')")).isEqualTo(ISSUED_COUNT + 1);
      }
    }
  }

  /** Kills {@code victim}, and takes back its records of what it applied during the allocations. */
  private static void allocateAndLosePower(SeqgateNode server, SeqgateNode victim)
      throws IOException {
    Map<Path, byte[]> staleFiles = new HashMap<>();
    try (SqlConnection sql = server.connect()) {
      sql.execute("CREATE SEQUENCE invoices");
      for (Path file : DurableFiles.listFiles(victim.getDirectory())) {
        if (file.endsWith("applied") || file.endsWith("boot")) {
          staleFiles.put(file, Files.readAllBytes(file));
        }
      }
      for (int value = 1; value <= ISSUED_COUNT; value++) {
        assertThat(sql.queryLong("SELECT nextval('invoices')")).isEqualTo(value);
      }
      victim.kill();
    }
    for (Map.Entry<Path, byte[]> file : staleFiles.entrySet()) {
      Files.write(file.getKey(), file.getValue());
    }
    TestDirectories.simulateBlockLevelCopy(victim.getDirectory());
  }

  /** Returns "next" and the next value, or the error message if the node refuses to start. */
  private static String startAndAllocate(SeqgateNode node) {
    RunningProcess process = node.launch();
    Poller.waitUntil(
        "the node is ready or has exited",
        () -> !process.isAlive() || process.readOutput().contains("is ready"));
    if (!process.isAlive()) {
      ProcessResult result = process.awaitExit();
      assertThat(result.exitCode()).isOne();
      return result.stderr();
    }
    try (SqlConnection sql = node.connect()) {
      return "next " + sql.queryLong("SELECT nextval('invoices')");
    }
  }

  /** {@code editor} receives the file's bytes, and the offset at which its entries end. */
  private static void editOpenSegment(SeqgateNode node, ObjIntConsumer<byte[]> editor)
      throws IOException {
    Path segment = findOpenSegment(node);
    byte[] bytes = Files.readAllBytes(segment);
    int endOffset = MAX_SEGMENT_BYTES;
    while (bytes[endOffset - 1] == 0) {
      endOffset--;
    }
    editor.accept(bytes, endOffset);
    Files.write(segment, bytes);
  }

  private static void zeroSectorsBefore(byte[] bytes, int endOffset, int sectorCount) {
    int startOffset = (Math.ceilDiv(endOffset, SECTOR_BYTES) - sectorCount) * SECTOR_BYTES;
    Arrays.fill(bytes, startOffset, endOffset, (byte) 0);
  }

  private static Path findOpenSegment(SeqgateNode node) throws IOException {
    try (Stream<Path> files = Files.walk(node.getDirectory().resolve("log"))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("log_inprogress_"))
          .findAny()
          .orElseThrow();
    }
  }
}
