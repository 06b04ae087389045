package io.seqgate.benchmark;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The measurements of one run of one system.
 *
 * @param rate transactions per second
 * @param cpuSeconds the servers' CPU time per transaction
 * @param generatorSeconds the load generator's CPU time per transaction
 */
record Sample(
    double rate, double p50Micros, double p99Micros, double cpuSeconds, double generatorSeconds) {
  Sample(double rate, double p50Micros, double p99Micros, ResourceUsage.CpuUsage cpuUsage) {
    this(rate, p50Micros, p99Micros, cpuUsage.servers() / rate, cpuUsage.generator() / rate);
  }

  /** The median of each figure. */
  static Sample computeMedian(List<Sample> runs) {
    return new Sample(
        computeMedian(runs, Sample::rate),
        computeMedian(runs, Sample::p50Micros),
        computeMedian(runs, Sample::p99Micros),
        computeMedian(runs, Sample::cpuSeconds),
        computeMedian(runs, Sample::generatorSeconds));
  }

  static <T> double computeMedian(List<T> items, ToDoubleFunction<T> metric) {
    double[] sorted = items.stream().mapToDouble(metric).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
