package io.seqgate.store.forwarding;

import static io.seqgate.store.rpc.Message.RequestEnvelope.NO_TRANSACTION;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.spi.ManualClock;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the forwarder of node n2; the test acts as the leader n1 of term 1. */
class RequestForwarderTest {
  private static final Request.NextNonce MUTATION = new Request.NextNonce("invoices", Map.of());
  private static final CommandResult VALUE = new CommandResult.NonceAllocated(1, false);

  private final ManualClock clock = new ManualClock();
  private final Lease lease = new Lease("n2", 1, MILLISECONDS.toNanos(300), false, clock);
  private final List<Message.RequestBatch> sentBatches = new ArrayList<>();
  private final List<CommandResult> results = new ArrayList<>();
  private String lastDestination;
  private final RequestForwarder forwarder =
      new RequestForwarder(
          lease,
          clock,
          (node, message) -> {
            lastDestination = node;
            sentBatches.add((Message.RequestBatch) message);
          });

  @BeforeEach
  void acquireLease() {
    forwarder.onLeaderChanged("n1", 1);
    forwarder.flush();
    applyLastRenewal();
    sentBatches.clear();
  }

  @Test
  void requestsSubmittedWhileBatchIsInFlightShareNextBatch() {
    submitAndFlush(MUTATION);
    submitAndFlush(MUTATION);
    submitAndFlush(MUTATION);
    assertThat(listLastRequestNumbers()).containsExactly(1L);

    respond(1, 1, VALUE);
    forwarder.flush();

    assertThat(listLastRequestNumbers()).containsExactly(2L, 3L);
  }

  @Test
  void duplicateResponseCompletesRequestOnce() {
    submitAndFlush(MUTATION);

    respond(1, 1, VALUE);
    respond(1, 1, VALUE);

    assertThat(results).containsExactly(VALUE);
  }

  @Test
  void leaderChangeResendsPendingRequestWithSameNumber() {
    submitAndFlush(MUTATION);

    forwarder.onLeaderChanged("n3", 2);
    forwarder.flush();

    assertThat(lastDestination).isEqualTo("n3");
    assertThat(listLastRequestNumbers()).containsExactly(1L);
  }

  @Test
  void responseOfFormerLeaderIsIgnored() {
    submitAndFlush(MUTATION);
    forwarder.onLeaderChanged("n3", 2);

    respond(1, 1, VALUE);

    assertThat(results).isEmpty();
  }

  @Test
  void requestWithoutResponseIsResentOnceLeaseIsRenewed() {
    submitAndFlush(MUTATION);

    advanceAndFlush(301);
    assertThat(listLastRequestNumbers()).isEmpty();
    applyLastRenewal();
    forwarder.flush();

    assertThat(listLastRequestNumbers()).containsExactly(1L);
  }

  @Test
  void renewalAcknowledgesOnlyCompletedRequests() {
    forwarder.submitRequest(NO_TRANSACTION, MUTATION, results::add);
    submitAndFlush(MUTATION);
    respond(1, 2, VALUE);

    advanceAndFlush(75);

    assertThat(sentBatches.getLast().renewal().acknowledgement())
        .isEqualTo(new Command.Acknowledgement(3, List.of(1L)));
  }

  @Test
  void sentMutationTimesOutWithUnknownOutcome() {
    submitAndFlush(MUTATION);

    advanceAndFlush(10_001);

    assertThat(results).containsExactly(CommandResult.reject(Reason.OUTCOME_UNKNOWN));
  }

  @Test
  void unsentMutationTimesOutAsUnavailable() {
    clock.advanceMillis(300);
    submitAndFlush(MUTATION);

    advanceAndFlush(10_001);

    assertThat(results).containsExactly(CommandResult.reject(Reason.UNAVAILABLE));
  }

  @Test
  void timeoutOfSentRequestInvalidatesEarlierRenewal() {
    submitAndFlush(MUTATION);
    advanceAndFlush(9_400);
    Command.RenewLease earlierRenewal = sentBatches.getLast().renewal();

    advanceAndFlush(101);
    lease.onRenewalApplied(earlierRenewal);

    assertThat(lease.isValid()).isFalse();
    assertThat(sentBatches.getLast().renewal().acknowledgement().includesRequest(1)).isTrue();
  }

  @Test
  void cleanupRequestNeverTimesOut() {
    submitAndFlush(new Request.Unlock(List.of()));

    advanceAndFlush(3_600_000);

    assertThat(results).isEmpty();
  }

  @Test
  void readBarrierCompletesWhenIndexIsAppliedLocally() {
    submitAndFlush(new Request.ReadIndex());
    respond(1, 1, new CommandResult.AppliedIndex(9));
    forwarder.onEntryApplied(8, false);
    assertThat(results).isEmpty();

    forwarder.onEntryApplied(9, false);

    assertThat(results).containsExactly(new CommandResult.AppliedIndex(9));
  }

  @Test
  void interruptOfSentRequestIsLeftToLeader() {
    RequestForwarder.PendingRequest pending = submitAndFlush(MUTATION);

    forwarder.interruptRequest(pending);
    advanceAndFlush(50);

    assertThat(results).isEmpty();
    assertThat(sentBatches.getLast().requests())
        .containsExactly(new Message.RequestEnvelope(1, NO_TRANSACTION, true, MUTATION));
  }

  @Test
  void interruptOfUnsentRequestWithoutLeaseFailsImmediately() {
    clock.advanceMillis(300);

    forwarder.interruptRequest(submitAndFlush(MUTATION));

    assertThat(results).containsExactly(CommandResult.reject(Reason.INTERRUPTED));
  }

  private RequestForwarder.PendingRequest submitAndFlush(Request<?> request) {
    RequestForwarder.PendingRequest pending =
        forwarder.submitRequest(NO_TRANSACTION, request, results::add);
    forwarder.flush();
    return pending;
  }

  private void advanceAndFlush(long millis) {
    clock.advanceMillis(millis);
    forwarder.checkTimeouts();
    forwarder.flush();
  }

  private void applyLastRenewal() {
    lease.onRenewalApplied(sentBatches.getLast().renewal());
    forwarder.receiveResponses(new Message.ResponseBatch(1, 1, List.of()));
  }

  private void respond(long term, long requestNumber, CommandResult result) {
    forwarder.receiveResponses(
        new Message.ResponseBatch(1, term, List.of(new Message.Response(requestNumber, result))));
  }

  private List<Long> listLastRequestNumbers() {
    return sentBatches.getLast().requests().stream()
        .map(Message.RequestEnvelope::requestNumber)
        .toList();
  }
}
