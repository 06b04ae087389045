package io.seqgate.benchmark;

import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The benchmark's command-line options. */
final class BenchmarkOptions {
  static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

  @Option(names = "--rows", split = ",", paramLabel = "N", description = "Only these rows.")
  List<Integer> rows = List.of();

  @Option(
      names = "--costs",
      split = ",",
      paramLabel = "NAME",
      description = "Only these costs: ${COMPLETION-CANDIDATES}.")
  List<Costs.Kind> costs = List.of();

  @Option(names = "--seconds", description = "Length of one run (${DEFAULT-VALUE}).")
  int seconds = 3;

  @Option(names = "--runs", description = "Runs of each side (${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--warm-up",
      description = "Seconds of load for each new node (${DEFAULT-VALUE}).")
  int warmUpSeconds = 45;

  @Option(
      names = "--threads",
      split = ",",
      paramLabel = "N",
      description = "Load generator threads to try; each side keeps its best (${DEFAULT-VALUE}).")
  List<Integer> threads = List.of(Math.max(1, PROCESSORS / 2), PROCESSORS);

  @Option(
      names = "--scale",
      description = "Multiplies the counts of sequences and keys (${DEFAULT-VALUE}).")
  double scale = 1;

  @Option(names = "--java-options", description = "For Seqgate's JVM, such as a profiler's.")
  String javaOptions = "";

  @Option(
      names = "--baseline",
      paramLabel = "LAUNCHER",
      description =
          "Compare with the build that this bin/seqgate runs, instead of with PostgreSQL.")
  @Nullable Path baseline;

  @Option(names = "--docs", description = "Write the results into docs/performance.md.")
  boolean docs;

  @Option(names = "--postgres", paramLabel = "DIR", description = "PostgreSQL's bin directory.")
  private @Nullable Path postgres;

  @Option(names = "--valkey", paramLabel = "DIR", description = "Valkey's bin directory.")
  private @Nullable Path valkey;

  boolean isFullRun() {
    return rows.isEmpty() && costs.isEmpty();
  }

  Path findPostgresDirectory() {
    return postgres != null ? postgres : ProgramLocator.findPostgresBinDirectory(18);
  }

  Path findValkeyDirectory() {
    return valkey != null
        ? valkey
        : ProgramLocator.findProgram("valkey-server", "VALKEY_SERVER").resolveSibling("");
  }

  SeqgateNode configure(SeqgateNode node, String... moreJavaOptions) {
    return node.withEnvironment(
        "SEQGATE_JAVA_OPTS", javaOptions + " " + String.join(" ", moreJavaOptions));
  }
}
