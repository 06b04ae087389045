package io.seqgate.benchmark;

import io.seqgate.benchmark.Costs.Cost;
import io.seqgate.benchmark.HeadlineScenarios.Scenario;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code bin/benchmark} command. Runs on one thread. */
@CommandLine.Command(
    name = "benchmark",
    sortOptions = false,
    description = "Measures Seqgate beside PostgreSQL and Valkey. By default, all rows and costs.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class Benchmark implements Callable<Integer> {
  private static final Path OUTPUT_DIRECTORY =
      ProgramLocator.CHECKOUT.resolve("benchmark/target/results");

  @Mixin private final BenchmarkOptions options = new BenchmarkOptions();
  @Spec private CommandLine.Model.CommandSpec spec;

  @CommandLine.Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  private final List<ScenarioResult> results = new ArrayList<>();
  private final List<Cost> costs = new ArrayList<>();
  private int failureCount;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Benchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((failure, command, parsed) -> printFailure(failure))
            .execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    boolean includesAllCosts = options.isFullRun() && options.baseline == null;
    List<Costs.Kind> kinds = includesAllCosts ? List.of(Costs.Kind.values()) : options.costs;
    List<Scenario> scenarios = selectScenarios(kinds);
    String conditions = describeConditions();
    if (scenarios.stream().anyMatch(scenario -> scenario.peer().equals(Workload.VALKEY_INCR))) {
      conditions +=
          " " + getVersion(options.findValkeyDirectory().resolve("valkey-server"), "Valkey") + ".";
    }
    for (Topology topology : Topology.values()) {
      runMeasurement(() ->
          measureGroup(
              topology,
              scenarios.stream().filter(scenario -> scenario.topology() == topology).toList()));
    }
    kinds.forEach(kind -> runMeasurement(() -> measureCosts(kind)));

    results.sort(Comparator.comparingInt(result -> result.scenario().number()));
    Report report = new Report(conditions, results, costs);
    System.out.print(report.renderMarkdown());
    report.write(OUTPUT_DIRECTORY);
    if (failureCount > 0) {
      throw new IllegalStateException(
          failureCount + " measurements failed; the rest are in " + OUTPUT_DIRECTORY);
    }
    if (options.docs) {
      report.publish(ProgramLocator.CHECKOUT.resolve("docs"));
    }
    return 0;
  }

  private List<Scenario> selectScenarios(List<Costs.Kind> kinds) {
    if (options.rows.stream()
        .anyMatch(number -> number < 1 || number > HeadlineScenarios.listAllScenarios().size())) {
      throw new ParameterException(
          spec.commandLine(), "Rows go from 1 to " + HeadlineScenarios.listAllScenarios().size());
    }
    if (Math.min(options.seconds, Math.min(options.runs, Collections.min(options.threads))) < 1) {
      throw new ParameterException(spec.commandLine(), "Seconds, runs and threads start at 1");
    }
    if (options.docs && options.baseline != null) {
      throw new ParameterException(spec.commandLine(), "--docs cannot be used with --baseline");
    }
    List<Integer> selectedNumbers = new ArrayList<>(options.rows);
    kinds.forEach(kind -> selectedNumbers.addAll(kind.scenarioNumbers));
    return HeadlineScenarios.listAllScenarios().stream()
        .filter(scenario -> options.isFullRun() || selectedNumbers.contains(scenario.number()))
        .map(scenario -> options.baseline == null ? scenario : scenario.withSeqgateAsPeer())
        .toList();
  }

  private void measureGroup(Topology topology, List<Scenario> scenarios) throws IOException {
    if (scenarios.isEmpty()) {
      return;
    }
    BenchmarkEnvironment environment = new BenchmarkEnvironment(options, topology);
    try (SeqgateDeployment seqgate = new SeqgateDeployment(environment, SeqgateNode.LAUNCHER);
        Deployment peer =
            options.baseline == null
                ? new PeerDeployment(environment)
                : new SeqgateDeployment(environment, options.baseline)) {
      seqgate.start();
      peer.start();
      // Warm up on every workload before measuring any, so that the JIT compiler's profiles
      // resemble those of a server with mixed use.
      seqgate.warmUp(scenarios);
      if (peer instanceof SeqgateDeployment baseline) {
        baseline.warmUp(scenarios);
      }
      scenarios.forEach(scenario -> runMeasurement(() -> measureScenario(scenario, seqgate, peer)));
    }
  }

  private void measureScenario(
      Scenario scenario, SeqgateDeployment seqgateDeployment, Deployment peerDeployment)
      throws IOException, InterruptedException {
    int clientCount = scenario.clientCount();
    var seqgate =
        SystemUnderTest.warmUp(seqgateDeployment, scenario.seqgate(), clientCount, options);
    var peer = SystemUnderTest.warmUp(peerDeployment, scenario.peer(), clientCount, options);
    List<Sample> seqgateSamples = new ArrayList<>();
    List<Sample> peerSamples = new ArrayList<>();
    for (int run = 0; run < options.runs; run++) {
      seqgateSamples.add(seqgate.measure());
      peerSamples.add(peer.measure());
    }
    double memory = seqgateDeployment.readResidentMegabytes();
    ScenarioResult result =
        new ScenarioResult(
            scenario,
            seqgate.run(),
            Sample.computeMedian(seqgateSamples),
            Sample.computeMedian(peerSamples),
            memory);
    results.add(result);
    System.err.println(Report.formatLine(result));
  }

  private void measureCosts(Costs.Kind kind) throws IOException, InterruptedException {
    for (Cost cost : new Costs(options, results).measure(kind)) {
      costs.add(cost);
      System.err.println(Report.formatLine(cost));
    }
  }

  private String describeConditions() throws IOException {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    return "Medians of %d runs of %d s on %d processors (%s), which clients and servers share.%nJava %s. %s."
        .formatted(
            options.runs,
            options.seconds,
            BenchmarkOptions.PROCESSORS,
            processor,
            System.getProperty("java.version"),
            getVersion(options.findPostgresDirectory().resolve("postgres"), "PostgreSQL"));
  }

  private static String getVersion(Path server, String name) {
    return Command.of(server, "--version")
        .runAndGetOutput()
        .replaceFirst("(?s)\\D*([\\d.]+).*", name + " $1");
  }

  private interface Measurement {
    void run() throws IOException, InterruptedException;
  }

  /**
   * Runs a measurement. A failure makes the benchmark fail at the end, but the others still run.
   */
  private void runMeasurement(Measurement measurement) {
    try {
      measurement.run();
    } catch (IOException | InterruptedException | RuntimeException | AssertionError failure) {
      failureCount += printFailure(failure);
    }
  }

  private static int printFailure(Throwable failure) {
    System.err.println("benchmark: " + failure.getMessage());
    return 1;
  }
}
