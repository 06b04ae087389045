package io.seqgate.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.Runbook;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs the commands of docs/backup.md on one node. The fault tests run those for a damaged disk and
 * a lost majority.
 */
@Tag("slow")
class RunbookIT {
  private final Path workingDirectory = TempResources.createDirectory("runbook");
  private final Path newDirectory = workingDirectory.resolve("moved");
  private final SeqgateNode node = SeqgateNode.init().start();

  @BeforeEach
  void createSequences() {
    node.execute("CREATE SEQUENCE orders BLOCK SIZE 1; CREATE SEQUENCE invoices BLOCK SIZE 1");
    node.execute("SELECT setval('orders', 41), nextval('invoices', 'order-1')");
  }

  @AfterEach
  void stopNode() {
    node.close();
  }

  @Test
  void allNodesLostContinuesPastEveryIssuedValue() {
    runStep(Runbook.TAKE_BACKUP);
    node.execute("SELECT nextval('orders'), reserve('invoices', 1040), next_nonce('refunds')");
    node.kill();

    runStep(Runbook.SET_DIRECTORY_ASIDE);
    runStep(Runbook.RESTORE_WITHOUT_INVOICE_GAP);
    try (SqlConnection sql = node.start().connect()) {
      assertThat(sql.expectFailure("SELECT next_nonce('refunds')").getSqlState())
          .isEqualTo("55000");
      Runbook.ADVANCE_PAST_USED_VALUES.readCode().lines().forEach(sql::execute);

      assertThat(
              sql.queryRow(
                  "SELECT nextval('orders'), nextval('invoices', 'order-1'), nextval('invoices'),"
                      + " next_nonce('refunds'), nextval('shipments'), next_nonce('new')"))
          .containsExactly("1000042", "1", "1042", "8", "5001", "1");
      assertThat(sql.queryRows("SELECT name, first_value, last_value, reason FROM seqgate.gaps"))
          .containsExactly(List.of("orders", "42", "1000041", "restored"));
    }
  }

  @Test
  void moveRefusesCopyAndContinuesOriginalWithoutGap() {
    node.stop().assertSuccess();
    Path copy = workingDirectory.resolve("copy");
    Command.of("cp", "-a", node.getDirectory(), copy).runAndGetOutput();

    // A copy may be older than its original, so it must be neither restored exactly nor deleted.
    assertThat(newCommand(Runbook.MOVE_STORE).withEnvironment("DATA", copy).run().exitCode())
        .isOne();
    assertThat(copy).isNotEmptyDirectory();
    assertThat(newDirectory).doesNotExist();
    assertThat(runStep(Runbook.MOVE_STORE).stderr()).contains("Restore with --exact");

    assertThat(node.getDirectory()).doesNotExist();
    try (SeqgateNode moved = SeqgateNode.fromDirectory(newDirectory).start();
        SqlConnection sql = moved.connect()) {
      assertThat(
              sql.queryRow(
                  "SELECT nextval('orders'), nextval('invoices', 'order-1'), nextval('invoices')"))
          .containsExactly("42", "1", "2");
    }
  }

  @Test
  void droppedSequenceIsRecreatedPastItsIssuedValues() {
    runStep(Runbook.TAKE_BACKUP);
    node.execute("SELECT nextval('orders'); DROP SEQUENCE orders");

    String row = runStep(Runbook.FIND_DROPPED_POSITION).stdout().strip();
    node.execute(Runbook.RECREATE_DROPPED_SEQUENCE.readCode());

    try (SqlConnection sql = node.connect()) {
      assertThat(row).endsWith(" " + sql.queryLong("SELECT nextval('orders')"));
    }
  }

  private ProcessResult runStep(Runbook step) {
    return newCommand(step).run().assertSuccess();
  }

  private Command newCommand(Runbook step) {
    return step.newCommand(workingDirectory)
        .withEnvironment("SEQGATE_URL", node.getUrl())
        .withEnvironment("DATA", node.getDirectory())
        .withEnvironment("NEW_DATA", newDirectory)
        .withEnvironment("BACKUP", "latest.jsonl")
        .withEnvironment("SKIP", 1_000_000);
  }
}
