package io.seqgate.benchmark;

import java.io.IOException;

/** The servers of one system, for one topology. Closing it stops those that were started. */
interface Deployment extends AutoCloseable {
  void start() throws IOException;

  LoadGenerator newGenerator(Workload workload);

  @Override
  void close();
}
