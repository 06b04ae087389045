package io.seqgate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.gateway.failure.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class ConfigResolverTest {
  @TempDir private Path directory;

  private NodeSettings resolveSettings(String yaml, Map<String, String> variables, String... flags)
      throws IOException {
    return resolveSettings(Files.writeString(directory.resolve("s.yaml"), yaml), variables, flags);
  }

  private static NodeSettings resolveSettings(
      Path file, Map<String, String> variables, String... flags) throws IOException {
    NodeSettings settings = new NodeSettings();
    var parsed = new CommandLine(settings).parseArgs(flags);
    new ConfigResolver(settings, parsed::hasMatchedOption).resolve(file, variables);
    return settings;
  }

  @Test
  void flagOverridesVariableAndVariableOverridesFile() throws IOException {
    NodeSettings settings =
        resolveSettings(
            "threads: 1\nmax-connections: 1\nlease: 2s\ndata: store\nlisten: '[::1]:5'",
            Map.of(
                "SEQGATE_THREADS", "2", "SEQGATE_MAX_CONNECTIONS", "2", "SEQGATE_PORT", "tcp://"),
            "--threads=3");

    assertThat(settings.threads).isEqualTo(3);
    assertThat(settings.maxConnections).isEqualTo(2);
    assertThat(settings.toStoreOptions().lease()).isEqualTo(Duration.ofSeconds(2));
    assertThat(settings.data).isEqualTo(directory.resolve("store"));
    assertThat(settings.listen.getPort()).isEqualTo(5);
    assertThat(settings.http).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"\uFEFFthreads: 7\r\n\r\n", "---\n# note\nthreads: '7'  \n...\n"})
  void fileWithByteOrderMarkCrlfOrDocumentMarkersIsRead(String yaml) throws IOException {
    assertThat(resolveSettings(yaml, Map.of()).threads).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing yet\n", "---\n"})
  void emptyFileKeepsDefaults(String yaml) throws IOException {
    assertThat(resolveSettings(yaml, Map.of()).listen.getPort()).isEqualTo(7432);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          threads: 1;lisen: x     | line 2: unknown key "lisen"
          recover-access: true    | unknown key "recover-access"
          threads: many           | 'many' is not a number
          lease: 300              | '300' is not a time
          listen: 7432            | not HOST:PORT
          data:                   | "data" needs one plain value
          data: [a, b]            | "data" needs one plain value
          data: a;data: b         | Duplicate Object property "data"
          data:a                  | with a space after the colon
          data: a;---;data: b     | second document
          data: "a                | not valid YAML
          """)
  void invalidFileErrorNamesFileAndCause(String lines, String expectedMessage) {
    assertThatThrownBy(() -> resolveSettings(lines.replace(';', '\n'), Map.of()))
        .isInstanceOf(CommandException.class)
        .hasMessageContainingAll("s.yaml", expectedMessage);
  }

  @Test
  void utf16FileErrorNamesEncoding() throws IOException {
    Path file = Files.writeString(directory.resolve("wide.yaml"), "threads: 1", UTF_16);

    assertThatThrownBy(() -> resolveSettings(file, Map.of()))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void emptyVariableIsRejected() {
    assertThatThrownBy(() -> resolveSettings("", Map.of("SEQGATE_DATA", "")))
        .hasMessage("SEQGATE_DATA is set but empty");
  }

  @Test
  void manualListsEverySetting() throws IOException {
    String manual = Files.readString(Path.of("../docs/operations.md"));

    assertThat(new CommandLine(new NodeSettings()).getCommandSpec().options())
        .allMatch(option -> manual.contains("`" + option.longestName()));
  }

  @Test
  void packagedSettingsFileIsValid() throws IOException {
    assertThat(resolveSettings(Path.of("src/package/deploy/seqgate.yaml"), Map.of()).http)
        .isNotNull();
  }
}
