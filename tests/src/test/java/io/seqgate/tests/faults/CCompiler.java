package io.seqgate.tests.faults;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;

/** Compiles the C sources in the test resources. */
final class CCompiler {
  private CCompiler() {}

  /** Compiles {@code faults/NAME.c}, and returns the output file. */
  static Path compile(String name, Object... flags) {
    Path output = TempResources.createDirectory("compiled").resolve(name);
    Command.of(ProgramLocator.findProgram("cc", "CC"), "-O2", "-Wall", "-Werror")
        .withArguments(flags)
        .withArguments("-o", output, ProgramLocator.getResource("faults/" + name + ".c"))
        .runAndGetOutput();
    return output;
  }
}
