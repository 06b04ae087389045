package io.seqgate.store.spi;

/** Receives the leader's commit metrics. It runs on the serial executor and must not block. */
@FunctionalInterface
public interface CommitObserver {
  /**
   * Reports an applied log entry that this node proposed.
   *
   * @param latencyNanos the time from the proposal until the leader processed the applied entry
   */
  void onEntryCommitted(int commandCount, long latencyNanos);
}
