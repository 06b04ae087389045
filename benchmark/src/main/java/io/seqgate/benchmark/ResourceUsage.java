package io.seqgate.benchmark;

import io.seqgate.tests.harness.RunningProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the CPU, memory and disk use of processes, mostly from {@code /proc}. */
final class ResourceUsage {
  private static final double TICKS_PER_SECOND = 100;

  private ResourceUsage() {}

  /** The average number of processors that the servers and the load generator use. */
  record CpuUsage(double servers, double generator) {}

  /**
   * Samples the second part of a run that has just started. The first part would include the time
   * that PostgreSQL takes to fork a process for each client.
   */
  static CpuUsage sampleCpuUsage(
      List<RunningProcess> servers, ProcessHandle generator, int runSeconds)
      throws InterruptedException {
    Thread.sleep(runSeconds * 400L);
    long startNanos = System.nanoTime();
    long serverTicks = -readCpuTicks(servers);
    long generatorTicks = -readCpuTicks(generator);
    Thread.sleep(runSeconds * 500L);
    double ticksPerProcessor = (System.nanoTime() - startNanos) / 1e9 * TICKS_PER_SECOND;
    generatorTicks += readCpuTicks(generator);
    serverTicks += readCpuTicks(servers);
    return new CpuUsage(serverTicks / ticksPerProcessor, generatorTicks / ticksPerProcessor);
  }

  static double readResidentMegabytes(RunningProcess server) throws IOException {
    String status = Files.readString(Path.of("/proc/" + server.getHandle().pid() + "/status"));
    return Numbers.find(status, "VmRSS:\\s*(\\d+) kB") * 1024 / 1e6;
  }

  static double readDiskMegabytes(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.mapToLong(file -> file.toFile().length()).sum() / 1e6;
    }
  }

  private static long readCpuTicks(List<RunningProcess> servers) {
    return servers.stream()
        .map(RunningProcess::getHandle)
        .flatMap(server -> Stream.concat(Stream.of(server), server.children()))
        .mapToLong(ResourceUsage::readCpuTicks)
        .sum();
  }

  /** User and system time of a process, and of the children that it has reaped. */
  private static long readCpuTicks(ProcessHandle process) {
    try {
      String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
      String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return IntStream.rangeClosed(11, 14).mapToLong(i -> Long.parseLong(afterName[i])).sum();
    } catch (IOException ended) {
      return 0;
    }
  }
}
