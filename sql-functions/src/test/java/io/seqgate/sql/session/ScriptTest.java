package io.seqgate.sql.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each script on a new store. Each line is one Query, and the following lines that start with
 * {@code >} are its expected rows, notices and errors. {@code \as NAME} switches to that user's
 * session. The actual output is written to {@code target/scripts}.
 */
class ScriptTest {
  private static final Path SCRIPTS = Path.of("src/test/resources/scripts");

  static Stream<String> listScripts() {
    return Stream.of(SCRIPTS.toFile().list()).sorted();
  }

  @ParameterizedTest
  @MethodSource("listScripts")
  void scriptProducesExpectedOutput(String name) throws IOException {
    List<String> expected = Files.readAllLines(SCRIPTS.resolve(name));
    List<String> actual = runScript(expected);
    Files.write(Files.createDirectories(Path.of("target/scripts")).resolve(name), actual);
    assertThat(String.join("\n", actual)).isEqualTo(String.join("\n", expected));
  }

  private static List<String> runScript(List<String> lines) {
    List<String> transcript = new ArrayList<>();
    try (TestServer server = new TestServer()) {
      Map<String, TestConnection> sessions = new HashMap<>();
      String user = "admin";
      for (String line : lines.stream().filter(text -> !text.startsWith(">")).toList()) {
        transcript.add(line);
        if (line.startsWith("\\as ")) {
          user = line.substring("\\as ".length());
        } else if (!line.isEmpty() && !line.startsWith("--")) {
          sessions.computeIfAbsent(user, server::connect).query(line).stream()
              .filter(response -> !response.startsWith("TAG ") && !response.startsWith("COLUMNS "))
              .forEach(response -> transcript.add("> " + response));
        }
      }
    }
    return transcript;
  }
}
