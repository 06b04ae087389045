package io.seqgate.store.rpc;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Tag;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request from a node to the leader.
 *
 * @param <R> the type of the result, unless the request is rejected
 */
public sealed interface Request<R extends CommandResult> {
  /**
   * Returns whether the request can change replicated state, so that a timeout after sending it has
   * an unknown outcome.
   */
  default boolean isMutation() {
    return switch (this) {
      case Allocate _, NextNonce _, Commit _, Propose _ -> true;
      case Lock _, Unlock _, ReadIndex _, ReadPositions _, TransferLeadership _, AllocateId _ ->
          false;
    };
  }

  /**
   * Returns whether the request releases locks or a block. No client waits for it, and it never
   * times out.
   */
  default boolean isCleanup() {
    return false;
  }

  /** Returns whether the leader defers the request until it may issue values, locks and reads. */
  default boolean requiresServingLeader() {
    return !(this instanceof Commit || this instanceof Unlock || this instanceof Propose);
  }

  /** Returns an estimate of the encoded size, which limits the size of a batch. */
  default long estimateSizeInBytes() {
    return switch (this) {
      case Allocate(Command command) -> command.estimateSizeInBytes();
      case Propose(Command command) -> command.estimateSizeInBytes();
      case Commit commit ->
          commit.commit().estimateSizeInBytes() + estimateNamesSize(commit.namesToUnlock());
      case Unlock(List<EntryName> names) -> estimateNamesSize(names);
      case NextNonce nonce ->
          Command.MIN_ESTIMATED_BYTES + Command.estimateAttributesSize(nonce.attributes());
      case ReadPositions(List<Long> sequenceIds) ->
          Command.MIN_ESTIMATED_BYTES + 6L * sequenceIds.size();
      case Lock _, ReadIndex _, TransferLeadership _, AllocateId _ -> Command.MIN_ESTIMATED_BYTES;
    };
  }

  /**
   * Returns the name in whose queue the request waits at the leader, or null if it needs no queue
   * or its sequence does not exist.
   */
  default @Nullable EntryName resolveQueueName(CatalogLookup catalog) {
    return null;
  }

  /**
   * Allocates values from the leader's block or through the log. It waits while the sequence is
   * locked.
   */
  @Tag(1)
  record Allocate(Command.Allocate command) implements Request<CommandResult.Allocated> {
    @Override
    public @Nullable EntryName resolveQueueName(CatalogLookup catalog) {
      CatalogEntry entry = catalog.getEntry(command.sequenceId());
      return entry == null || entry.sequence() == null ? null : entry.name();
    }
  }

  /** Allocates a counter's next value through the log. It waits while the counter is locked. */
  @Tag(2)
  record NextNonce(String counter, Map<String, String> attributes)
      implements Request<CommandResult.NonceAllocated> {
    @Override
    public EntryName resolveQueueName(CatalogLookup catalog) {
      return new EntryName(EntryName.NONCE_SCHEMA_ID, counter);
    }
  }

  /**
   * Locks a name.
   *
   * @param needsId whether to allocate an entry id if no entry has the name
   * @param holdsOtherLocks whether the transaction expects to hold other locks. If the leader has
   *     none for it, they were lost and the request is rejected.
   */
  @Tag(3)
  record Lock(EntryName name, boolean needsId, boolean holdsOtherLocks)
      implements Request<CommandResult.Locked> {
    @Override
    public EntryName resolveQueueName(CatalogLookup catalog) {
      return name;
    }
  }

  /** Releases those of {@code names} that the transaction holds. */
  @Tag(4)
  record Unlock(List<EntryName> names) implements Request<CommandResult.Success> {
    @Override
    public boolean isCleanup() {
      return true;
    }
  }

  /** Commits under the transaction's locks, and releases some or all of them. */
  @Tag(5)
  record Commit(Command.Commit commit, List<EntryName> namesToUnlock)
      implements Request<CommandResult.Committed> {}

  /** Proposes a command that needs no lock. */
  @Tag(6)
  record Propose(Command command) implements Request<CommandResult> {
    @Override
    public boolean isCleanup() {
      return command instanceof Command.ReleaseBlock;
    }
  }

  /**
   * A read barrier: completes once the requesting node has applied the log as far as the leader
   * had.
   */
  @Tag(7)
  record ReadIndex() implements Request<CommandResult.AppliedIndex> {}

  /** Reads the last values issued from the leader's blocks of the given ordered sequences. */
  @Tag(8)
  record ReadPositions(List<Long> sequenceIds) implements Request<CommandResult.Positions> {}

  /**
   * Transfers leadership.
   *
   * @param successor the next leader, or null for any node except the requester
   * @param term only the leader of this term begins the transfer. Otherwise two opposing requests,
   *     each resent to every new leader, would transfer leadership back and forth indefinitely.
   */
  @Tag(9)
  record TransferLeadership(@OptionalField @Nullable String successor, long term)
      implements Request<CommandResult.Success> {}

  /** Allocates an id for a new entry whose name the transaction has already locked. */
  @Tag(10)
  record AllocateId() implements Request<CommandResult.Locked> {}

  private static long estimateNamesSize(List<EntryName> names) {
    return names.stream().mapToLong(name -> 6 + Command.estimateStringSize(name.text())).sum();
  }
}
