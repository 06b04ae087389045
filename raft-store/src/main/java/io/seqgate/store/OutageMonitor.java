package io.seqgate.store;

import io.seqgate.store.node.Node;
import io.seqgate.store.ratis.LocalRaftGroup;
import io.seqgate.store.ratis.RatisLog;
import io.seqgate.store.transport.PeerTransport;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Determines why a node does not serve, logs it, and passes it to the node for its errors. Confined
 * to one thread, except for {@link #describeOutage}.
 */
final class OutageMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(OutageMonitor.class);

  /** Longer than a start or a failover, which therefore log nothing. */
  private static final long LOG_DELAY_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Node node;
  private final RatisLog log;
  private long nextLogNanos = System.nanoTime() + LOG_DELAY_NANOS;
  private @Nullable String loggedReason;

  OutageMonitor(Node node, RatisLog log) {
    this.node = node;
    this.log = log;
  }

  void checkStatus() {
    String reason = describeOutage();
    node.setOutageReason(reason);
    long nowNanos = System.nanoTime();
    if (reason == null) {
      if (loggedReason != null) {
        LOG.info("This node is serving");
      }
      loggedReason = null;
      nextLogNanos = nowNanos + LOG_DELAY_NANOS;
    } else if (nowNanos - nextLogNanos > 0 && !reason.equals(loggedReason)) {
      LOG.warn("This node is not serving: {}", reason);
      loggedReason = reason;
      nextLogNanos = nowNanos + LOG_DELAY_NANOS;
    }
  }

  /** Returns null while the node serves. Thread-safe. */
  @Nullable String describeOutage() {
    if (node.getStatus().serving()) {
      return null;
    }
    PeerTransport transport = log.getTransport();
    return transport == null
        ? "it is replaying its log, or waiting for its disk"
        : Stream.concat(Stream.of(describeState(transport)), transport.describeFailures().stream())
            .collect(Collectors.joining("; "));
  }

  private String describeState(PeerTransport transport) {
    LocalRaftGroup group = log.getGroup();
    if (group == null) {
      return "it is waiting " + transport.describeAdmissionWait();
    }
    String leader = group.getLeader();
    if (leader == null) {
      return "no leader is elected, which needs a majority of the members";
    }
    if (leader.equals(node.getStatus().node())) {
      return "it is the leader, but a majority does not acknowledge its log in time";
    }
    return transport.isConnected(leader)
        ? "it is catching up with the leader %s, or its disk or network is too slow to renew its lease"
            .formatted(leader)
        : "it is not connected to the leader " + leader;
  }
}
