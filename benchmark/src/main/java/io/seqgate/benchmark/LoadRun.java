package io.seqgate.benchmark;

/** One run of a load generator. */
record LoadRun(Workload workload, int clientCount, int threadCount, int seconds) {
  LoadRun withSeconds(int otherSeconds) {
    return new LoadRun(workload, clientCount, threadCount, otherSeconds);
  }
}
