package io.seqgate.tests.harness;

/** The exit code and output of a terminated process. */
public record ProcessResult(String command, int exitCode, String stdout, String stderr) {
  /** Asserts that the exit code is 0. */
  public ProcessResult assertSuccess() {
    if (exitCode != 0) {
      throw new AssertionError(
          "%s exited with code %d:%n%s%s".formatted(command, exitCode, stdout, stderr));
    }
    return this;
  }
}
