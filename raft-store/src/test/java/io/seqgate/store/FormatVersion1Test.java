package io.seqgate.store;

import static io.seqgate.store.FormatFixtures.getBytes;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.codec.Codec;
import io.seqgate.store.node.MemoryKeyValueStore;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.state.OutstandingReservation;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import io.seqgate.store.statemachine.ReplicatedMetadata;
import io.seqgate.store.statemachine.StateMachine;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.NodeIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Decodes bytes that the first release wrote, and encodes them again. Each value is asserted by its
 * accessor, never against a constructor call, so that swapping two components of a record fails. If
 * a test here fails, keep the fixture and add a format version.
 */
class FormatVersion1Test {
  @Test
  void decodeReadsStoredRecords() {
    assertEntry(decode("entry", CatalogEntry.class));
    assertName(decode("name", EntryName.class));
    assertReceipt(decode("receipt", Receipt.class));

    OutstandingReservation reservation = decode("reservation", OutstandingReservation.class);
    assertFields(reservation.sequenceId(), reservation.token()).containsExactly(1L, 2L);
    assertRange(getOnlyElement(reservation.ranges()));
  }

  @Test
  void decodeReadsLogEntry() {
    LogEntry entry = decode("logEntry", LogEntry.class);

    assertFields(entry.term(), entry.number(), entry.wallClockMicros(), entry.elapsedNanos())
        .containsExactly(1L, 2L, 3L, 4L);
    LogEntry.RequestId origin = entry.items().getFirst().requestId();
    assertFields(origin.node(), origin.bootNumber(), origin.requestNumber())
        .containsExactly("n", 5L, 6L);
    assertThat(entry.items().getLast().requestId()).isNull();
    assertThat(entry.items())
        .extracting(LogEntry.Item::command)
        .containsExactly(new Command.NoOp(), new Command.Resign());
  }

  @Test
  void decodeReadsAllocationCommands() {
    assertAllocate((Command.Allocate) decodeCommand(1));

    var release = (Command.ReleaseBlock) decodeCommand(2);
    assertThat(release.sequenceId()).isEqualTo(1);
    assertBlockState(release.blockState());

    var nonce = (Command.NextNonce) decodeCommand(3);
    assertFields(nonce.counter(), nonce.attributes(), nonce.idIfNew())
        .containsExactly("inv", Map.of("a", "b"), 2L);

    assertThat(decodeCommand(10)).isInstanceOf(Command.ExpireReceipts.class);
    assertRange(((Command.RecordAllocation) decodeCommand(11)).range());
  }

  @Test
  void decodeReadsCatalogCommands() {
    assertCommit((Command.Commit) decodeCommand(4));

    var load = (Command.Restore) decodeCommand(5);
    assertEntry(getOnlyElement(load.entries()));
    assertThat(load.nextId()).isEqualTo(3);
    Gap gap = load.gaps().getFirst();
    assertFields(gap.sequenceId(), gap.recordedAtMicros()).containsExactly(1L, 2L);
    assertRange(gap.range());
    assertThat(load.gaps())
        .extracting(Gap::reason)
        .containsExactly(
            Gap.Reason.LEADER_LOST,
            Gap.Reason.NODE_LOST,
            Gap.Reason.BLOCK_CLOSED,
            Gap.Reason.RESTORED);
    assertThat(load.gaps())
        .extracting(stored -> stored.reason().getStoredName())
        .containsExactly("LEADER_LOST", "NODE_LOST", "BLOCK_CLOSED", "RESTORED");
    assertThat(load.gaps())
        .allMatch(stored ->
            Gap.Reason.fromStoredName(stored.reason().getStoredName()) == stored.reason());
  }

  @Test
  void decodeReadsLeadershipAndLeaseCommands() {
    var beginTerm = (Command.BeginTerm) decodeCommand(6);
    assertFields(beginTerm.node(), beginTerm.initialBlockSize()).containsExactly("n2", 1L);

    assertThat(decodeCommand(7)).isInstanceOf(Command.Resign.class);
    assertRenewal((Command.RenewLease) decodeCommand(8));

    var endLease = (Command.EndLease) decodeCommand(9);
    assertFields(endLease.node(), endLease.bootNumber(), endLease.renewalNumber())
        .containsExactly("n1", 1L, 2L);

    assertThat(decodeCommand(12)).isInstanceOf(Command.NoOp.class);
  }

  @Test
  void decodeReadsResults() {
    assertThat(decodeResult(1)).isInstanceOf(CommandResult.Success.class);

    var rejected = (CommandResult.Rejected) decodeResult(2);
    assertFields(rejected.reason(), rejected.detailValue())
        .containsExactly(RequestRejectedException.Reason.TOO_LARGE, 2L);

    var allocated = (CommandResult.Allocated) decodeResult(3);
    assertRange(allocated.range());
    CommandResult.Reservation block = allocated.reservation();
    assertFields(block.holder(), block.token(), block.range().first())
        .containsExactly("n1", 2L, 7L);

    var counted = (CommandResult.NonceAllocated) decodeResult(4);
    assertFields(counted.value(), counted.requiresPropagation()).containsExactly(7L, true);

    var committed = (CommandResult.Committed) decodeResult(5);
    assertEntry(committed.entry());
    assertThat(committed.requiresPropagation()).isTrue();

    var locked = (CommandResult.Locked) decodeResult(6);
    assertEntry(locked.entry());
    assertThat(locked.allocatedId()).isEqualTo(5);

    assertThat(((CommandResult.AppliedIndex) decodeResult(7)).index()).isEqualTo(6);

    CommandResult.IssuedPosition position =
        getOnlyElement(((CommandResult.Positions) decodeResult(8)).positions());
    assertFields(position.sequenceId(), position.lastIssued()).containsExactly(1L, 2L);
  }

  @Test
  void decodeReadsRejectionReasons() {
    assertThat(
            IntStream.range(0, 12)
                .mapToObj(tag ->
                    ((CommandResult.Rejected) decode("rejection." + tag, CommandResult.class))
                        .reason()))
        .containsExactly(
            RequestRejectedException.Reason.SEQUENCE_NOT_FOUND,
            RequestRejectedException.Reason.EXHAUSTED,
            RequestRejectedException.Reason.KEY_MISMATCH,
            RequestRejectedException.Reason.TOO_MANY_KEYS,
            RequestRejectedException.Reason.IDS_EXHAUSTED,
            RequestRejectedException.Reason.DEADLOCK,
            RequestRejectedException.Reason.INTERRUPTED,
            RequestRejectedException.Reason.LOCKS_LOST,
            RequestRejectedException.Reason.CONFLICT,
            RequestRejectedException.Reason.UNAVAILABLE,
            RequestRejectedException.Reason.OUTCOME_UNKNOWN,
            RequestRejectedException.Reason.TOO_LARGE);
  }

  @Test
  void decodeReadsReplicatedMetadata() {
    ReplicatedMetadata.Snapshot metadata = decode("metadata", ReplicatedMetadata.Snapshot.class);

    assertFields(metadata.term(), metadata.leader(), metadata.entryNumber(), metadata.resigned())
        .containsExactly(1L, "n1", 2L, true);
    assertFields(metadata.nowMicros(), metadata.logicalTimeNanos(), metadata.nextId())
        .containsExactly(3L, 4L, 5L);
    assertFields(metadata.receiptCount(), metadata.lastRecordNumber()).containsExactly(6L, 7L);
    assertThat(metadata.formatVersion()).isEqualTo(1);
    ReplicatedMetadata.NodeState node = metadata.nodeStates().get("n1");
    assertRenewal(node.renewal());
    assertThat(node.leaseEnded()).isTrue();
    ReplicatedMetadata.RetainedResult retained = getOnlyElement(node.results());
    assertFields(retained.requestNumber(), retained.result())
        .containsExactly(8L, new CommandResult.Success());
  }

  @Test
  void decodeReadsMessages() {
    var requests = (Message.RequestBatch) decode("message.1", Message.class);
    assertFields(requests.node(), requests.bootNumber(), requests.term(), requests.appliedIndex())
        .containsExactly("n1", 1L, 2L, 3L);
    assertThat(requests.leaseExpired()).isTrue();
    assertRenewal(requests.renewal());
    Message.RequestEnvelope request = getOnlyElement(requests.requests());
    assertFields(request.requestNumber(), request.transactionId(), request.interrupted())
        .containsExactly(4L, 5L, true);

    var responses = (Message.ResponseBatch) decode("message.2", Message.class);
    assertFields(responses.bootNumber(), responses.term()).containsExactly(1L, 2L);
    Message.Response response = getOnlyElement(responses.responses());
    assertFields(response.requestNumber(), response.result())
        .containsExactly(3L, new CommandResult.Success());
  }

  @Test
  void decodeReadsRequests() {
    assertAllocate(((Request.Allocate) decodeRequest(1)).command());

    var nonce = (Request.NextNonce) decodeRequest(2);
    assertFields(nonce.counter(), nonce.attributes()).containsExactly("inv", Map.of("a", "b"));

    var lock = (Request.Lock) decodeRequest(3);
    assertName(lock.name());
    assertFields(lock.needsId(), lock.holdsOtherLocks()).containsExactly(true, false);

    assertName(getOnlyElement(((Request.Unlock) decodeRequest(4)).names()));

    var commit = (Request.Commit) decodeRequest(5);
    assertCommit(commit.commit());
    assertName(getOnlyElement(commit.namesToUnlock()));

    assertThat(((Request.Propose) decodeRequest(6)).command())
        .isInstanceOf(Command.ExpireReceipts.class);
    assertThat(decodeRequest(7)).isInstanceOf(Request.ReadIndex.class);
    assertThat(((Request.ReadPositions) decodeRequest(8)).sequenceIds()).containsExactly(1L, 2L);

    var transfer = (Request.TransferLeadership) decodeRequest(9);
    assertFields(transfer.successor(), transfer.term()).containsExactly("n2", 3L);

    assertThat(decodeRequest(10)).isInstanceOf(Request.AllocateId.class);
  }

  @Test
  void openReadsIdentityFileAndSaveWritesSameBytes(@TempDir Path root) throws IOException {
    Path file = Files.write(root.resolve("identity"), getBytes("identity"));

    try (DataDirectory directory = DataDirectory.open(root)) {
      NodeIdentity identity = directory.getIdentity();
      assertFields(
              identity.clusterId(), identity.node(), identity.directoryId(), identity.address())
          .containsExactly("00000000-0000-0000-0000-000000000001", "n1", "d1", "host:1");
      assertFields(identity.blockSize(), identity.bootNumber(), identity.admitted())
          .containsExactly(2L, 3L, true);
      assertThat(identity.membership().index()).isEqualTo(4);
      assertThat(identity.membership().current()).isEqualTo(Map.of("n1", "host:1", "n2", "host:2"));
      assertThat(identity.membership().previous()).isEqualTo(Map.of("n3", "host:3"));
      assertThat(identity.peerDirectoryIds())
          .isEqualTo(Map.of("n2", "d2", "n4", NodeIdentity.REMOVED));

      Files.delete(file);
      directory.updateIdentity(saved -> saved);
    }
    assertThat(file).hasBinaryContent(getBytes("identity"));
  }

  @Test
  void applyWritesSameKeysAndValuesAsFirstRelease() {
    MemoryKeyValueStore store = new MemoryKeyValueStore();
    StateMachine stateMachine = new StateMachine(new RecordCache(store));

    for (int index = 1; index <= 7; index++) {
      LogEntry entry = decode("log." + index, LogEntry.class);
      stateMachine.applyEntry(entry.term(), entry);
    }
    stateMachine.saveMetadata();

    assertThat(toHex(store.scan(new byte[0], new byte[0], Integer.MAX_VALUE)))
        .isEqualTo(toHex(FormatFixtures.getKeyValuePairs().entrySet()));
  }

  @Test
  void lookupsFindRecordsUnderKeysOfFirstRelease() {
    MemoryKeyValueStore store = new MemoryKeyValueStore();
    store.write(FormatFixtures.getKeyValuePairs());
    RecordCache records = new RecordCache(store);

    CatalogEntry orders = records.findEntry(new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders"));
    assertFields(orders.id(), orders.requireSequence().lastValue()).containsExactly(16385L, 21L);
    assertThat(records.getEntry(16386).name())
        .isEqualTo(new EntryName(EntryName.NONCE_SCHEMA_ID, "inv"));
    assertThat(records.listChildren(EntryName.SCHEMAS_PARENT_ID, "").map(CatalogEntry::id))
        .containsExactly(2201L, 2200L);
    assertThat(records.listReceipts(orders, "").map(Receipt::key)).containsExactly("k");
    assertThat(records.listGaps(orders.id()).map(Gap::range)).containsExactly(new Range(2, 1, 9));
    assertThat(records.findOldestReceiptTimeNanos()).hasValue(30);
    assertThat(new StateMachine(records).getMetadata().leader()).isEqualTo("n2");
  }

  @Test
  void decodeRejectsTruncatedValue() {
    Codec<Command> codec = new Codec<>(Command.class);
    for (int tag = 1; tag <= 12; tag++) {
      byte[] bytes = getBytes("command." + tag);
      for (int length = 0; length < bytes.length; length++) {
        byte[] truncated = Arrays.copyOf(bytes, length);
        assertThatThrownBy(() -> codec.decode(truncated))
            .isInstanceOf(Codec.MalformedDataException.class);
      }
    }
  }

  private static void assertRange(Range range) {
    assertFields(range.first(), range.increment(), range.count()).containsExactly(-5L, 2L, 300L);
  }

  private static void assertName(EntryName name) {
    assertFields(name.parentId(), name.text()).containsExactly(2200L, "größe");
  }

  private static void assertReceipt(Receipt receipt) {
    assertFields(receipt.key(), receipt.issuedAtMicros()).containsExactly("k", 3L);
    assertRange(receipt.range());
  }

  private static void assertEntry(CatalogEntry entry) {
    assertFields(entry.id(), entry.revision(), entry.createdAtMicros(), entry.updatedAtMicros())
        .containsExactly(16384L, 3L, 7L, 8L);
    assertName(entry.name());
    assertThat(entry.attributes()).isEqualTo(Map.of("owner", "10", "comment", ""));
    SequenceState sequence = entry.sequence();
    assertFields(sequence.lastValue(), sequence.called(), sequence.incarnation())
        .containsExactly(2L, true, 6L);
    SequenceOptions options = sequence.options();
    assertFields(options.bitWidth(), options.start(), options.increment(), options.blockSize())
        .containsExactly(32, 4L, -1L, 20L);
    assertFields(options.minValue(), options.maxValue(), options.cycle(), options.ordered())
        .containsExactly(Long.MIN_VALUE, 9L, true, false);
  }

  private static void assertBlockState(Command.BlockState blockState) {
    assertFields(blockState.holder(), blockState.token()).containsExactly("n1", 4L);
    assertRange(getOnlyElement(blockState.unissuedRanges()));
  }

  private static void assertAllocate(Command.Allocate allocate) {
    assertFields(allocate.sequenceId(), allocate.minCount(), allocate.maxCount(), allocate.key())
        .containsExactly(1L, 2L, 3L, "key");
    assertBlockState(allocate.refill().blockState());
    assertThat(allocate.refill().count()).isEqualTo(5);
  }

  private static void assertCommit(Command.Commit commit) {
    assertThat(commit.requiresPropagation()).isTrue();
    Command.Write update = commit.writes().getFirst();
    assertFields(update.id(), update.expectedRevision()).containsExactly(1L, 2L);
    assertEntry(update.entry());
    assertReceipt(getOnlyElement(update.receipts()));
    Command.Write drop = commit.writes().getLast();
    assertFields(drop.id(), drop.expectedRevision(), drop.entry()).containsExactly(3L, 4L, null);
  }

  private static void assertRenewal(Command.RenewLease renewal) {
    assertFields(
            renewal.node(), renewal.bootNumber(), renewal.renewalNumber(), renewal.sentAtNanos())
        .containsExactly("n1", 1L, 2L, 3L);
    assertFields(renewal.leaseNanos(), renewal.clientAddress()).containsExactly(4L, "host:1");
    assertThat(renewal.acknowledgement().upperBound()).isEqualTo(9);
    assertThat(renewal.acknowledgement().pendingNumbers()).containsExactly(5L, 6L);
  }

  private static ListAssert<Object> assertFields(Object... values) {
    return assertThat(Arrays.asList(values));
  }

  private static Command decodeCommand(int tag) {
    return decode("command." + tag, Command.class);
  }

  private static CommandResult decodeResult(int tag) {
    return decode("result." + tag, CommandResult.class);
  }

  private static Object decodeRequest(int tag) {
    var message = (Message.RequestBatch) decode("request." + tag, Message.class);
    return getOnlyElement(message.requests()).request();
  }

  /** Decodes a fixture, and asserts that encoding the value gives the same bytes. */
  private static <T> T decode(String fixtureName, Class<T> type) {
    Codec<T> codec = new Codec<>(type);
    T value = codec.decode(getBytes(fixtureName));
    assertThat(codec.encode(value, 1)).as(fixtureName).isEqualTo(getBytes(fixtureName));
    return value;
  }

  private static <T> T getOnlyElement(List<T> list) {
    assertThat(list).hasSize(1);
    return list.getFirst();
  }

  private static Map<String, String> toHex(Collection<Map.Entry<byte[], byte[]>> pairs) {
    HexFormat hex = HexFormat.of();
    return pairs.stream()
        .collect(
            toMap(pair -> hex.formatHex(pair.getKey()), pair -> hex.formatHex(pair.getValue())));
  }
}
