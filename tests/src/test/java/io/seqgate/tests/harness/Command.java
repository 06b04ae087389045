package io.seqgate.tests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A builder for a child process. Arguments are passed verbatim, without a shell. Not thread-safe.
 */
public final class Command {
  private final ProcessBuilder builder = new ProcessBuilder();
  private String input = "";
  private Duration timeout = Duration.ofMinutes(2);

  private Command() {
    // Remove inherited connection settings, which could direct a client to the developer's own
    // server.
    builder.environment().keySet().removeIf(name -> name.matches("PG[A-Z]+|SEQGATE_.*"));
  }

  /** Creates a command from a program and its arguments, which may be paths, numbers or strings. */
  public static Command of(Object... arguments) {
    return new Command().withArguments(arguments);
  }

  /** Adds arguments. */
  public Command withArguments(Object... arguments) {
    Stream.of(arguments).map(String::valueOf).forEach(builder.command()::add);
    return this;
  }

  /** Runs the command through a wrapper program, such as {@code ip netns exec}. */
  public Command withWrapper(List<String> wrapper) {
    builder.command().addAll(0, wrapper);
    return this;
  }

  public Command withEnvironment(String name, Object value) {
    return withEnvironment(Map.of(name, value.toString()));
  }

  public Command withEnvironment(Map<String, String> variables) {
    builder.environment().putAll(variables);
    return this;
  }

  public Command withWorkingDirectory(Path workingDirectory) {
    builder.directory(workingDirectory.toFile());
    return this;
  }

  /** Sets the text of the standard input. */
  public Command withInput(String text) {
    input = text;
    return this;
  }

  public Command withTimeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /** Runs the process to completion, and accepts any exit code. */
  public ProcessResult run() {
    try (RunningProcess running = start()) {
      return running.awaitExit();
    }
  }

  /** Runs the process to completion, asserts exit code 0, and returns its standard output. */
  public String runAndGetOutput() {
    return run().assertSuccess().stdout();
  }

  /** Starts the process without waiting for it. */
  public RunningProcess start() {
    Path streamDirectory = TempResources.createDirectory("process");
    Path stdoutFile = streamDirectory.resolve("out");
    Path stderrFile = streamDirectory.resolve("err");
    try {
      builder.redirectInput(Files.writeString(streamDirectory.resolve("in"), input).toFile());
      Process process =
          builder.redirectOutput(stdoutFile.toFile()).redirectError(stderrFile.toFile()).start();
      return new RunningProcess(
          String.join(" ", builder.command()), process, stdoutFile, stderrFile, timeout);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
