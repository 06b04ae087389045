/**
 * Measures Seqgate against PostgreSQL and Valkey, or against another build of Seqgate, in one run
 * on one machine. {@link io.seqgate.benchmark.HeadlineScenarios} and {@link
 * io.seqgate.benchmark.Costs} define the measurements, and {@code bin/benchmark} runs them. It
 * requires Linux, and may use the Java client and the integration tests' harness.
 */
package io.seqgate.benchmark;
