package io.seqgate.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.faults.PowerLossSimulator.Survivors;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks that a simulated power loss discards only the data that a real one may discard. */
@Tag("interop")
class PowerLossIT {
  private final Path root = TempResources.createDirectory("root");
  private final Path stateDirectory = TempResources.createDirectory("synced");

  @Test
  void powerLossDiscardsUnsyncedWrite() throws IOException {
    losePowerAfter("printf old >f; sync f .; printf new >f", Survivors.NONE);
    assertThat(root.resolve("f")).hasContent("old");
  }

  @Test
  void powerLossDiscardsUnsyncedDirectoryEntry() throws IOException {
    losePowerAfter("printf a >a; sync a .; mv a b; printf c >c; sync b c", Survivors.NONE);
    assertThat(PowerLossSimulator.listChildren(root)).containsExactly(root.resolve("a"));
  }

  @Test
  void powerLossCanTearUnsyncedWrite() throws IOException {
    losePowerAfter(
        "printf %8192s | tr ' ' o >f; sync f .; printf %8192s | tr ' ' n >f", Survivors.SCATTERED);
    assertThat(Files.readString(root.resolve("f")))
        .matches("(o{512}|n{512}){16}")
        .contains("on", "no");
  }

  private void losePowerAfter(String script, Survivors survivors) throws IOException {
    Command.of("sh", "-ec", script)
        .withWorkingDirectory(root)
        .withEnvironment(FaultyFileSystem.getEnvironment(root, stateDirectory))
        .runAndGetOutput();
    PowerLossSimulator.simulatePowerLoss(root, stateDirectory, survivors, new Random(1));
  }
}
