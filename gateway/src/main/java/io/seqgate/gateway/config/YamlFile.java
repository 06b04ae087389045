package io.seqgate.gateway.config;

import io.seqgate.gateway.failure.CommandException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLParser;

/** Reads a file of {@code key: value} lines. Nothing else loads Jackson when a node starts. */
final class YamlFile {
  /** A key with its raw text, because YAML's type inference would turn 010 into 8. */
  record Line(int number, String key, String value) {}

  private YamlFile() {}

  static List<Line> read(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new CommandException(file + " is a directory, not a configuration file");
    }
    YAMLFactory factory =
        YAMLFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();
    try (var parser =
        (YAMLParser) factory.createParser(ObjectReadContext.empty(), Files.readString(file))) {
      return readLines(file, parser);
    } catch (CharacterCodingException e) {
      throw new CommandException(file + " is not UTF-8 text; save it as UTF-8", e);
    } catch (JacksonException e) {
      throw new CommandException(file + " is not valid YAML: " + e.getOriginalMessage().strip(), e);
    }
  }

  private static List<Line> readLines(Path file, YAMLParser parser) {
    List<Line> lines = new ArrayList<>();
    JsonToken first = parser.nextToken();
    if (first == null || (first.isScalarValue() && parser.getString().isEmpty())) {
      return lines;
    }
    if (first != JsonToken.START_OBJECT) {
      throw newSyntaxError(file, parser, "expected 'key: value', with a space after the colon");
    }
    while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
      String key = parser.currentName();
      int number = parser.currentTokenLocation().getLineNr();
      JsonToken value = parser.nextToken();
      if (!value.isScalarValue()
          || value == JsonToken.VALUE_NULL
          || parser.isCurrentAlias()
          || parser.getString().isEmpty()) {
        throw newSyntaxError(file, parser, "\"" + key + "\" needs one plain value");
      }
      lines.add(new Line(number, key, parser.getString()));
    }
    if (parser.nextToken() != null) {
      throw newSyntaxError(file, parser, "expected the end of the file, not a second document");
    }
    return lines;
  }

  private static CommandException newSyntaxError(Path file, JsonParser parser, String message) {
    return new CommandException(
        file + ", line " + parser.currentTokenLocation().getLineNr() + ": " + message);
  }
}
