package io.seqgate.benchmark;

import java.io.IOException;

/** A load generator for one server. A run in which any transaction fails throws an exception. */
interface LoadGenerator {
  /** Returns transactions per second, without measuring latency or CPU time. */
  double measureRate(LoadRun run);

  Sample measure(LoadRun run, double expectedRate) throws IOException, InterruptedException;
}
