package io.seqgate.store.leader;

import io.seqgate.store.block.BlockAllocator;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.spi.CommitObserver;
import io.seqgate.store.spi.ReplicatedLog;
import io.seqgate.store.state.RecordCache;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;

/**
 * The parts of a node that its leader uses in every term.
 *
 * @param formatVersion supplies the cluster's format version, in which log entries are encoded
 */
public record LeaderContext(
    Lease lease,
    RecordCache records,
    BlockAllocator.Context allocatorContext,
    ReplicatedLog log,
    Message.Transport transport,
    CommitObserver commitObserver,
    IntSupplier formatVersion) {
  Clock clock() {
    return allocatorContext.clock();
  }

  Executor serialExecutor() {
    return allocatorContext.serialExecutor();
  }
}
