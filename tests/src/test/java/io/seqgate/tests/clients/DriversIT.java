package io.seqgate.tests.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.ServerPair;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the drivers of other languages, and the code snippets of {@code docs/clients.md}. */
@Tag("interop")
class DriversIT {
  private final ServerPair servers = ServerPair.withDefaultBlockSize().dropAllObjects();

  static Stream<String> listScripts() {
    return Stream.of(ScriptRunner.SCRIPT_DIRECTORY.toFile().list())
        .filter(name -> name.matches(".*\\.(py|js|rb|go)"))
        .sorted();
  }

  @ParameterizedTest
  @MethodSource("listScripts")
  void driverScriptOutputMatchesPostgresql(String script) throws IOException {
    String language = script.substring(script.indexOf('.') + 1);
    String code = Files.readString(ScriptRunner.SCRIPT_DIRECTORY.resolve(script));
    List.of(servers.postgres(), servers.seqgate())
        .forEach(server -> server.execute("CREATE SEQUENCE orders"));

    String expected = ScriptRunner.runScript(language, code, servers.postgres());
    assertThat(expected.lines()).hasSizeGreaterThan(3);
    assertThat(ScriptRunner.runScript(language, code, servers.seqgate())).isEqualTo(expected);
  }

  static Stream<Snippet> listRunnableSnippets() {
    return Snippet.loadAll().stream().filter(snippet -> !snippet.language().matches("java|ini"));
  }

  @ParameterizedTest
  @MethodSource("listRunnableSnippets")
  void documentedSnippetAllocatesValues(Snippet snippet) {
    Endpoint seqgate = servers.seqgate();
    seqgate.execute("CREATE SEQUENCE orders START 4001");
    String output =
        ScriptRunner.runScript(snippet.language(), snippet.getCodeFor(seqgate), seqgate);
    try (SqlConnection sql = seqgate.connect()) {
      assertThat(sql.queryLong("SELECT nextval('orders')")).isGreaterThan(4001);
    }
    assertThat(output).containsAnyOf("4001", "number of failed transactions: 0");
  }

  @Test
  void documentedJavaSnippetsAppearInTests() throws IOException {
    String testSource =
        Files.readString(
            ProgramLocator.CHECKOUT.resolve(
                "tests/src/test/java/io/seqgate/tests/clients/JavaLibrariesIT.java"));
    assertThat(Snippet.loadAll())
        .filteredOn(snippet -> snippet.language().equals("java"))
        .isNotEmpty()
        .allSatisfy(snippet -> assertThat(testSource).containsIgnoringWhitespaces(snippet.code()));
  }
}
