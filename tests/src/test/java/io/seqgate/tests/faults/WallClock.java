package io.seqgate.tests.faults;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** Controls one node's wall clock through libfaketime. The monotonic clock is unaffected. */
final class WallClock {
  static {
    // libfaketime leaks files in /dev/shm for each killed process, so mount a private one.
    Command.of("mount", "-t", "tmpfs", "tmpfs", "/dev/shm").runAndGetOutput();
  }

  /** The path of libfaketime, as reported by the {@code faketime} wrapper. */
  static final String LIBRARY =
      Command.of(
              ProgramLocator.findProgram("faketime", "FAKETIME"),
              "-m",
              "-f",
              "+0",
              "printenv",
              "LD_PRELOAD")
          .runAndGetOutput()
          .strip();

  private final Path offsetFile = TempResources.createFile("offset", "+0");

  Map<String, String> getEnvironment() {
    return Map.of(
        "FAKETIME_TIMESTAMP_FILE", offsetFile.toString(),
        "FAKETIME_CACHE_DURATION", "1",
        "FAKETIME_DONT_FAKE_MONOTONIC", "1",
        // If this libfaketime workaround is enabled, the JVM's timed waits return immediately.
        "FAKETIME_FORCE_MONOTONIC_FIX", "0",
        "NO_FAKE_STAT", "1");
  }

  /** Sets the clock's offset. It takes effect within about one second. */
  void setOffset(long seconds) throws IOException {
    Path temporaryFile =
        Files.writeString(offsetFile.resolveSibling("offset.tmp"), "%+d".formatted(seconds));
    Files.move(temporaryFile, offsetFile, StandardCopyOption.ATOMIC_MOVE);
  }
}
