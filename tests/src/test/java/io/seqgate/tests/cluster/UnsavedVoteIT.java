package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.DurableFiles;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnsavedVoteIT {
  @Test
  void voteWriteFailureHaltsNode() throws IOException {
    try (TestCluster cluster = TestCluster.init(3)) {
      cluster.start().awaitLeader();
      SeqgateNode follower = cluster.listFollowers().getFirst();
      RunningProcess process = follower.getProcess();
      try (Stream<Path> files = Files.walk(follower.getDirectory().resolve("log"))) {
        Path voteFile = files.filter(file -> file.endsWith("raft-meta")).findAny().orElseThrow();
        // Ratis first writes a new vote to this file, so a directory with that name makes the
        // write fail.
        Files.createDirectory(voteFile.resolveSibling("raft-meta.tmp"));
      }

      // Electing the next leader requires this follower's vote.
      cluster.awaitLeader().kill();

      ProcessResult haltResult = process.awaitExit();
      assertThat(haltResult.exitCode()).isEqualTo(DurableFiles.IO_ERROR_EXIT_STATUS);
      assertThat(haltResult.stderr()).contains("cannot save the vote");
    }
  }
}
