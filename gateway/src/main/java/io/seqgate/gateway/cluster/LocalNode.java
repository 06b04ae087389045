package io.seqgate.gateway.cluster;

import io.seqgate.gateway.failure.CommandException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Supervises one process of the local cluster, and restarts it when it exits. A dedicated thread
 * relays the process's log.
 */
final class LocalNode {
  static final int RESTART_DELAY_SECONDS = 5;

  private static final String READY_MARKER = " is ready: ";

  private final String name;
  private final ProcessBuilder processBuilder;
  private final PrintWriter log;
  private final CompletableFuture<?> shutdown;
  private final CompletableFuture<Long> ready = new CompletableFuture<>();
  private @Nullable Process process;

  /**
   * Creates the supervisor without starting the process.
   *
   * @param shutdown completes at shutdown, after which no process is started; completed
   *     exceptionally if the node cannot start
   */
  LocalNode(String name, List<String> command, PrintWriter log, CompletableFuture<?> shutdown) {
    this.name = name;
    this.processBuilder = new ProcessBuilder(command).redirectErrorStream(true);
    this.log = log;
    this.shutdown = shutdown;
    // Variables intended for one server, such as SEQGATE_LISTEN, would make the nodes conflict.
    processBuilder.environment().keySet().removeIf(key -> key.matches("SEQGATE_(?!JAVA_OPTS).*"));
    processBuilder.environment().put("SEQGATE_NO_BUILD", "1");
  }

  /** Starts the node. The future completes with its process id once it accepts clients. */
  CompletableFuture<Long> start() {
    Thread.ofPlatform().daemon().name(name).start(this::supervise);
    return ready;
  }

  private void supervise() {
    try {
      for (Process running = launchProcess(); running != null; running = launchProcess()) {
        if (!relayOutput(running)) {
          throw new CommandException(name + " could not start: see its message above");
        }
        if (!shutdown.isDone()) {
          log.println(name + " | ended with status " + running.waitFor());
        }
        TimeUnit.SECONDS.sleep(RESTART_DELAY_SECONDS);
      }
    } catch (IOException | InterruptedException | CommandException e) {
      shutdown.completeExceptionally(e);
    }
  }

  private synchronized @Nullable Process launchProcess() throws IOException {
    if (shutdown.isDone()) {
      return null;
    }
    process = processBuilder.start();
    return process;
  }

  /** Copies the process's output to the log until it exits. Returns whether it became ready. */
  private boolean relayOutput(Process running) throws IOException {
    boolean becameReady = false;
    try (BufferedReader lines = running.inputReader()) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!line.contains(READY_MARKER)) {
          log.println(name + " | " + line);
          continue;
        }
        becameReady = true;
        if (!ready.complete(running.pid())) {
          log.println(name + " | is back, as process " + running.pid());
        }
      }
    }
    return becameReady;
  }

  synchronized void stop() {
    if (process != null) {
      process.toHandle().destroy();
      process.onExit().join();
    }
  }
}
