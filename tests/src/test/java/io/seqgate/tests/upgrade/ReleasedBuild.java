package io.seqgate.tests.upgrade;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import java.time.Duration;

/** Builds the released commit from the checkout's history. Requires git, tar and Maven. */
final class ReleasedBuild {
  private static final String COMMIT = "697a96d";

  private ReleasedBuild() {}

  /** Builds it in a temporary directory, and returns its launcher. */
  static Path build() {
    Path directory = TempResources.createDirectory("released");
    Path archive = directory.resolve("sources.tar");
    Command.of("git", "archive", "--output", archive, COMMIT)
        .withWorkingDirectory(ProgramLocator.CHECKOUT)
        .runAndGetOutput();
    Command.of("tar", "-xf", archive).withWorkingDirectory(directory).runAndGetOutput();
    Path launcher = directory.resolve("bin/seqgate");
    Command.of(launcher, "--version").withTimeout(Duration.ofMinutes(4)).runAndGetOutput();
    return launcher;
  }
}
