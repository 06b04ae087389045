package io.seqgate.tests.faults;

import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of a fault test run. {@code bin/soak} runs it in private Linux namespaces. */
@Command(
    name = "soak",
    description = "Runs nodes under faults and a mixed workload, and checks every guarantee.",
    sortOptions = false)
public final class Soak implements Callable<Integer> {
  @Option(names = "--nodes", description = "1, 3 or 5 (${DEFAULT-VALUE}).")
  int nodes = 3;

  @Option(
      names = "--minutes",
      description =
          "Duration (${DEFAULT-VALUE}). Each fault is injected at least once, even with 0.")
  int minutes = 30;

  @Option(names = "--at-least", paramLabel = "N", description = "Run until N faults were injected.")
  int minFaultCount;

  @Option(
      names = "--seed",
      description = "Random seed of the faults and the calls. Default: random.")
  long seed = new Random().nextInt(1_000_000);

  @Option(
      names = "--faults",
      split = ",",
      paramLabel = "NAME",
      description = "Faults to inject: ${COMPLETION-CANDIDATES}.")
  private List<Fault> faults = List.of(Fault.values());

  @Option(
      names = "--survivors",
      split = ",",
      paramLabel = "KIND",
      description = "Unsynced sectors that a power loss keeps: ${COMPLETION-CANDIDATES}.")
  List<PowerLossSimulator.Survivors> survivors = List.of(PowerLossSimulator.Survivors.values());

  @Option(
      names = "--think",
      paramLabel = "MILLIS",
      description = "A client's mean pause between calls (${DEFAULT-VALUE}).")
  int thinkMillis = 50;

  @Option(names = "--secure", description = "Use TLS for peers and clients, and a password.")
  boolean secure;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Soak()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  List<Fault> listApplicableFaults() {
    return faults.stream().filter(fault -> nodes > 1 || !fault.requiresPeers()).toList();
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!Network.isNewNamespace()) {
      System.err.println("soak: must be run through bin/soak, which creates private namespaces");
      return 2;
    }
    Path outputDirectory = Files.createTempDirectory("seqgate-soak-");
    List<String> violations = new FaultTestRun(this, outputDirectory).run();
    violations.forEach(violation -> System.out.println("VIOLATION " + violation));
    System.out.printf("%d violations with --nodes %d --seed %d%n", violations.size(), nodes, seed);
    if (violations.isEmpty()) {
      TempResources.deleteRecursively(outputDirectory);
      return 0;
    }
    System.out.println("The nodes' logs and directories are in " + outputDirectory);
    return 1;
  }
}
