package io.seqgate.tests.clients;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.TempResources;
import java.io.File;
import java.nio.file.Path;

/** Runs a program in another language against a server. */
final class ScriptRunner {
  /**
   * The directory of the scripts, and of the {@code node_modules} that {@code npm install} creates.
   */
  static final Path SCRIPT_DIRECTORY = ProgramLocator.CHECKOUT.resolve("tests/clients");

  private ScriptRunner() {}

  /**
   * Runs {@code code} and returns its standard output. {@code language} is a file extension or the
   * label of a Markdown code block.
   */
  static String runScript(String language, String code, Endpoint server) {
    Command command =
        switch (language) {
          case "py", "python" -> Command.of(ProgramLocator.findPython(), "-c", code);
          case "js" -> Command.of("node", "--input-type=module", "--eval", code);
          case "rb", "ruby" -> Command.of("ruby", "-e", code);
          case "go" ->
              // Debian installs Go libraries as source, outside of any module.
              Command.of("go", "run", TempResources.createFile("main.go", code))
                  .withEnvironment("GO111MODULE", "off")
                  .withEnvironment("GOPATH", "/usr/share/gocode");
          case "sh" ->
              Command.of("sh", "-ec", code)
                  .withEnvironment(
                      "PATH",
                      ProgramLocator.findPostgresBinDirectory(18)
                          + File.pathSeparator
                          + System.getenv("PATH"));
          default -> throw new IllegalArgumentException("unsupported language: " + language);
        };
    return command
        .withWorkingDirectory(SCRIPT_DIRECTORY)
        .withEnvironment(server.getLibpqEnvironment())
        .runAndGetOutput();
  }
}
