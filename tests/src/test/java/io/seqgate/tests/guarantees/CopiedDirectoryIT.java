package io.seqgate.tests.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A single-node store never starts from a copy of its directory. */
class CopiedDirectoryIT {
  private SeqgateNode node;
  private Path data;
  private Path copy;

  @BeforeEach
  void startNode() {
    node = SeqgateNode.init("--block-size", 1).start();
    node.execute("CREATE SEQUENCE orders; SELECT nextval('orders')");
    data = node.getDirectory();
    copy = data.resolveSibling("copy");
  }

  @AfterEach
  void killNode() {
    node.close();
  }

  @Test
  void copyIsRejectedAndRenamedOriginalContinues() throws IOException {
    node.stop();
    Command.of("cp", "-a", data, copy).runAndGetOutput();
    assertRejected(SeqgateNode.fromDirectory(copy), "is a copy");

    Path renamed = Files.move(data, data.resolveSibling("renamed"));
    try (SeqgateNode original = SeqgateNode.fromDirectory(renamed).start();
        SqlConnection sql = original.connect()) {
      assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(2);
    }
  }

  @Tag("slow")
  @Test
  void copyOfRunningNodeWrittenInPlaceAfterCleanStopIsRejected() {
    copyWhilePaused();
    node.execute("SELECT nextval('orders')");
    node.stop();

    Command.of("cp", "-a", copy + "/.", data).runAndGetOutput();

    assertRejected(node, "is a copy");
  }

  @Tag("slow")
  @Test
  void copyOfRunningNodeWrittenInPlaceAfterKillIsRejected() {
    copyThenAllocateAndKill();

    Command.of("cp", "-a", copy + "/.", data).runAndGetOutput();

    assertRejected(node, "is a copy");
  }

  @Tag("interop")
  @ParameterizedTest
  @ValueSource(strings = {"--delete", "--inplace"})
  void copyWrittenBackByRsyncAfterKillIsRejected(String option) {
    copyThenAllocateAndKill();

    Command.of("rsync", "-a", option, copy + "/", data).runAndGetOutput();

    assertRejected(node, "could issue numbers twice");
  }

  /** rsync skips a file whose size is unchanged and whose time differs by less than a second. */
  @Tag("slow")
  @Test
  void copyWrittenBackWithoutBootFileIsRejected() throws IOException {
    copyThenAllocateAndKill();
    Files.deleteIfExists(copy.resolve("boot"));

    Command.of("cp", "-a", copy + "/.", data).runAndGetOutput();

    assertRejected(node, "is corrupt");
  }

  private void copyThenAllocateAndKill() {
    copyWhilePaused();
    // The first write may have begun before the copy, with an index that the copy has.
    for (int writeCount = 0; writeCount < 2; writeCount++) {
      String content = readBootFile();
      node.execute("SELECT nextval('orders')");
      Poller.waitUntil("the boot file is replaced", () -> !readBootFile().equals(content));
    }
    node.kill();
  }

  /** Otherwise {@code cp} can fail, because a file that it has listed is renamed. */
  private void copyWhilePaused() {
    node.pause();
    Command.of("cp", "-a", data, copy).runAndGetOutput();
    node.resume();
  }

  private String readBootFile() {
    return Command.of("cat", data.resolve("boot")).runAndGetOutput();
  }

  private static void assertRejected(SeqgateNode rejected, String expectedProblem) {
    ProcessResult result = rejected.launchAndAwaitRejection();
    Path directory = rejected.getDirectory();
    assertThat(result.stderr())
        .contains(expectedProblem)
        .endsWith(
            """
              seqgate backup %1$s.jsonl --data %1$s
              seqgate restore %1$s.jsonl --data %1$s-restored --skip N
              seqgate serve --data %1$s-restored
            """
                .formatted(directory));
  }
}
