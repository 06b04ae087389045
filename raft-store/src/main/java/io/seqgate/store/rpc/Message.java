package io.seqgate.store.rpc;

import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Tag;
import io.seqgate.store.codec.Codec;
import io.seqgate.store.statemachine.Command.RenewLease;
import io.seqgate.store.statemachine.CommandResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message between a node and the leader of a term. The receiver ignores messages of any other
 * term, so a node never accepts a former leader's response to a request that it has resent to the
 * next leader.
 */
public sealed interface Message {
  Codec<Message> CODEC = new Codec<>(Message.class);

  /**
   * A node's new and resent requests. The leader replies to each batch with {@link ResponseBatch},
   * which may be empty.
   *
   * @param appliedIndex the index up to which the node has applied the log
   * @param leaseExpired whether the node has no valid lease and is waiting for a renewal
   * @param renewal the node's lease renewal, if one is due
   */
  @Tag(1)
  record RequestBatch(
      String node,
      long bootNumber,
      long term,
      long appliedIndex,
      boolean leaseExpired,
      @OptionalField @Nullable RenewLease renewal,
      List<RequestEnvelope> requests)
      implements Message {}

  /**
   * One request with its identity.
   *
   * @param requestNumber unique within one boot of the node, and the same when the request is
   *     resent
   * @param transactionId identifies the lock owner among the node's transactions
   * @param interrupted whether the leader must reject the request instead of letting it wait for a
   *     lock
   */
  record RequestEnvelope(
      long requestNumber, long transactionId, boolean interrupted, Request<?> request) {
    /** The transaction id of a request that neither holds nor requests a lock. */
    public static final long NO_TRANSACTION = 0;
  }

  /** The leader's responses to one boot of a node. */
  @Tag(2)
  record ResponseBatch(long bootNumber, long term, List<Response> responses) implements Message {}

  record Response(long requestNumber, CommandResult result) {}

  /** Sends a message to any node, including this one. Delivery is not guaranteed. */
  @FunctionalInterface
  interface Transport {
    void sendMessage(String node, Message message);
  }
}
