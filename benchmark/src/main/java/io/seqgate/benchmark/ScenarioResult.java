package io.seqgate.benchmark;

import io.seqgate.benchmark.HeadlineScenarios.Scenario;

/** A measured scenario: each system's medians, and a Seqgate node's resident memory at the end. */
record ScenarioResult(
    Scenario scenario, LoadRun seqgateRun, Sample seqgate, Sample peer, double residentMegabytes) {
  double getRatio() {
    return seqgate.rate()
        * scenario.seqgate().valuesPerTransaction()
        / (peer.rate() * scenario.peer().valuesPerTransaction());
  }

  boolean meetsTarget() {
    return getRatio() >= scenario.target();
  }
}
