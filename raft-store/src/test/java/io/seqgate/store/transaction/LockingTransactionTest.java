package io.seqgate.store.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.node.ManualNode;
import io.seqgate.store.statemachine.Command;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockingTransactionTest {
  private static final EntryName ORDERS = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders");
  private static final EntryName TICKETS = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "tickets");
  private static final EntryName COUNTER = new EntryName(EntryName.NONCE_SCHEMA_ID, "invoices");

  private final ManualNode node = new ManualNode();
  private final Transaction transaction = node.newTransaction();
  private final Transaction other = node.newTransaction();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void allocationFromOpenBlockCompletesWithoutCommit(boolean ordered) {
    long id = node.createSequence(ORDERS, 100, ordered);
    node.await(transaction.allocateRange(id, 1, 1));

    assertThat(other.allocateRange(id, 1, 1)).isCompletedWithValue(new Range(2, 1, 1));
  }

  @Test
  void allocationWithBlockSizeOneWaitsForCommit() {
    long id = node.createSequence(ORDERS, 1, true);
    node.await(transaction.allocateRange(id, 1, 1));

    var allocation = transaction.allocateRange(id, 1, 1);

    assertThat(allocation).isNotDone();
    assertThat(node.await(allocation)).isEqualTo(new Range(2, 1, 1));
  }

  @Test
  void allocationWithExpiredLeaseDoesNotUseOpenBlock() {
    long id = node.createSequence(ORDERS, 100, true);
    node.await(transaction.allocateRange(id, 1, 1));

    node.pauseForMillis(300);

    assertThat(transaction.allocateRange(id, 1, 1)).isNotDone();
  }

  @Test
  void createdEntryIsPrivateUntilCommit() {
    node.await(
        transaction.createEntry(ORDERS, Map.of(), SequenceState.of(SequenceOptions.COUNTER)));
    assertThat(transaction.findEntry(ORDERS)).isNotNull();
    assertThat(other.findEntry(ORDERS)).isNull();

    node.await(transaction.commit());

    assertThat(other.findEntry(ORDERS)).isNotNull();
  }

  @Test
  void rollbackReleasesCounterValue() {
    node.await(transaction.allocateNonce("invoices", Map.of(), true));
    assertThat(node.await(transaction.allocateNonce("invoices", Map.of(), false))).isEqualTo(2);

    transaction.rollback();

    assertThat(node.await(other.allocateNonce("invoices", Map.of(), true))).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void counterDroppedDuringLockWaitIsNotRecreatedWithoutAutoCreation(boolean autocommit) {
    long id = node.createSequence(COUNTER, 1, true);
    Map<String, String> off = Map.of(StoreSetting.VALUE_ATTRIBUTE, StoreSetting.OFF);
    node.await(other.createEntry(StoreSetting.AUTO_CREATE_COUNTERS.getEntryName(), off, null));
    node.await(other.commit());
    node.await(other.lockName(COUNTER));
    var allocation = transaction.allocateNonce(COUNTER.text(), Map.of(), autocommit);

    other.dropEntry(id);
    node.await(other.commit());

    assertThat(node.awaitRejection(allocation))
        .isEqualTo(RequestRejectedException.Reason.SEQUENCE_NOT_FOUND);
    assertThat(transaction.findEntry(COUNTER)).isNull();
  }

  @Test
  void createSequenceImmediatelyKeepsConcurrentlyCreatedSequence() {
    node.await(other.allocateNonce(COUNTER.text(), Map.of(), false));
    var creation =
        transaction.createSequenceImmediately(
            COUNTER, Map.of(), SequenceState.of(SequenceOptions.COUNTER));

    node.await(other.commit());

    assertThat(node.await(creation)).isEmpty();
    assertThat(node.await(other.allocateNonce(COUNTER.text(), Map.of(), true))).isEqualTo(2);
  }

  @Test
  void rollbackToSavepointReleasesOnlyLaterLocks() {
    node.await(transaction.lockName(ORDERS));
    int savepoint = transaction.createSavepoint();
    node.await(transaction.lockName(TICKETS));

    transaction.rollbackToSavepoint(savepoint);

    assertThat(other.lockName(TICKETS)).isCompleted();
    assertThat(other.lockName(ORDERS)).isNotDone();
  }

  @Test
  void rollbackToSavepointRestoresEarlierCounterValue() {
    node.await(transaction.allocateNonce("invoices", Map.of(), false));
    int savepoint = transaction.createSavepoint();
    node.await(transaction.allocateNonce("invoices", Map.of(), false));

    transaction.rollbackToSavepoint(savepoint);

    assertThat(node.await(transaction.allocateNonce("invoices", Map.of(), false))).isEqualTo(2);
  }

  @Test
  void commitWithoutChangesUnlocksWithoutLogEntry() {
    node.await(transaction.lockName(ORDERS));
    node.getProposedCommands().clear();

    assertThat(transaction.commit()).isCompleted();

    assertThat(other.lockName(ORDERS)).isCompleted();
    assertThat(node.getProposedCommands()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void positionChangeDiscardsOpenBlockAndSurvivesRollback(boolean ordered) {
    long id = node.createSequence(ORDERS, 100, ordered);
    node.await(other.allocateRange(id, 1, 1));

    node.await(transaction.adjustSequence(id, sequence -> sequence.withPosition(500, true)));
    transaction.rollback();

    assertThat(node.await(other.allocateRange(id, 1, 1)).first()).isEqualTo(501);
  }

  @Test
  void failedPositionChangeReleasesItsLock() {
    long id = node.createSequence(ORDERS, 100, true);

    var change = transaction.adjustSequence(id, sequence -> sequence.withPosition(-1, true));

    assertThat(change.exceptionNow()).isInstanceOf(IllegalArgumentException.class);
    assertThat(other.lockName(ORDERS)).isCompleted();
  }

  @Test
  void retainedBytesFollowChangesAndRollbacks() {
    long id = createPrivateSequence();
    long createdBytes = transaction.estimateRetainedBytes();
    int savepoint = transaction.createSavepoint();

    transaction.updateEntry(transaction.getEntry(id).withAttribute("comment", "x".repeat(10_000)));
    transaction.rewriteSequence(id, transaction.getEntry(id).requireSequence());
    long changedBytes = transaction.estimateRetainedBytes();
    node.await(transaction.allocateRangeWithKey(id, 1, "k".repeat(200)));

    assertThat(changedBytes).isGreaterThan(createdBytes + 20_000);
    assertThat(transaction.estimateRetainedBytes()).isGreaterThan(changedBytes + 400);
    transaction.rollbackToSavepoint(savepoint);
    assertThat(transaction.estimateRetainedBytes()).isEqualTo(createdBytes).isPositive();
    node.await(transaction.commit());
    assertThat(transaction.estimateRetainedBytes()).isZero();
  }

  @Test
  void keyedAllocationFromPrivateSequenceIsRejectedAtCommitSizeLimit() {
    long id = createPrivateSequence();
    String padding = "k".repeat(248);
    long maxKeyCount = Command.MAX_COMMAND_BYTES / (44 + padding.length() + 7);
    for (long i = 0; i < maxKeyCount; i++) {
      node.await(transaction.allocateRangeWithKey(id, 1, padding + (1_000_000 + i)));
    }

    assertThat(node.awaitRejection(transaction.allocateRangeWithKey(id, 1, padding + 9_999_999)))
        .isEqualTo(RequestRejectedException.Reason.TOO_LARGE);
    assertThat(transaction.getEntry(id).requireSequence().lastValue()).isEqualTo(maxKeyCount);
  }

  private long createPrivateSequence() {
    return node.await(
            transaction.createEntry(ORDERS, Map.of(), SequenceState.of(SequenceOptions.COUNTER)))
        .orElseThrow()
        .id();
  }

  @Test
  void renameToUnlockedNameThrows() {
    node.createSequence(ORDERS, 100, true);
    CatalogEntry entry = node.await(transaction.lockName(ORDERS)).orElseThrow();

    assertThatThrownBy(() -> transaction.updateEntry(entry.withName(TICKETS)))
        .hasMessageContaining("must be locked and unused");
  }
}
