package io.seqgate.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A started process. Closing it kills the process and its descendants. Thread-safe. */
public final class RunningProcess implements AutoCloseable {
  private final String command;
  private final Process process;
  private final Path stdoutFile;
  private final Path stderrFile;
  private final Duration timeout;

  RunningProcess(
      String command, Process process, Path stdoutFile, Path stderrFile, Duration timeout) {
    this.command = command;
    this.process = process;
    this.stdoutFile = stdoutFile;
    this.stderrFile = stderrFile;
    this.timeout = timeout;
  }

  public ProcessHandle getHandle() {
    return process.toHandle();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Returns the standard output so far, followed by the standard error. */
  public String readOutput() {
    return readFile(stdoutFile) + readFile(stderrFile);
  }

  /** Sends a signal, such as {@code TERM} or {@code STOP}. */
  public void sendSignal(String name) {
    Command.of("sh", "-c", "kill -s " + name + " " + process.pid()).runAndGetOutput();
  }

  /** Waits until the process accepts connections. Fails with its output if it exits first. */
  public RunningProcess awaitPort(String host, int port) {
    Poller.waitUntil(command + " listens", () -> !isAlive() || acceptsConnections(host, port));
    if (!isAlive()) {
      throw new AssertionError(
          command + " exited before it accepted connections:\n" + readOutput());
    }
    return this;
  }

  /** Waits for the process to exit, and fails if that takes longer than the command's timeout. */
  public ProcessResult awaitExit() {
    Process exited =
        process.onExit().completeOnTimeout(null, timeout.toMillis(), MILLISECONDS).join();
    if (exited == null) {
      throw new AssertionError(
          command + " is still running after " + timeout + ":\n" + readOutput());
    }
    return new ProcessResult(
        command, exited.exitValue(), readFile(stdoutFile), readFile(stderrFile));
  }

  @Override
  public void close() {
    if (isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
      process.onExit().join();
    }
  }

  public static boolean acceptsConnections(String host, int port) {
    try (Socket socket = new Socket(host, port)) {
      return socket.isConnected();
    } catch (IOException _) {
      return false;
    }
  }

  private static String readFile(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
