package io.seqgate.gateway.config;

import io.seqgate.gateway.failure.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Resolves each setting by precedence: its flag, then its variable, then the settings file. */
public final class ConfigResolver {
  private final CommandSpec target;
  private final Predicate<String> isFlagGiven;

  /**
   * Creates a resolver that assigns to {@code settings}.
   *
   * @param isFlagGiven whether a flag, such as {@code --listen}, was on the command line
   */
  public ConfigResolver(NodeSettings settings, Predicate<String> isFlagGiven) {
    this.target = CommandSpec.forAnnotatedObject(settings);
    this.isFlagGiven = isFlagGiven;
  }

  public void resolve(@Nullable Path file, Map<String, String> environment) throws IOException {
    if (file != null) {
      for (YamlFile.Line line : YamlFile.read(file)) {
        applyLine(file, line);
      }
    }
    // Unknown variables are ignored: Kubernetes sets SEQGATE_PORT for a service named seqgate.
    for (OptionSpec option : target.options()) {
      String name = "SEQGATE_" + getKey(option).replace('-', '_').toUpperCase(Locale.ROOT);
      String value = environment.get(name);
      if (value != null) {
        setOption(option, value, name);
      }
    }
  }

  private void applyLine(Path file, YamlFile.Line line) {
    String origin = file + ", line " + line.number();
    OptionSpec option = target.optionsMap().get("--" + line.key());
    if (option == null) {
      String keys =
          String.join(", ", target.options().stream().map(ConfigResolver::getKey).toList());
      throw new CommandException(
          "%s: unknown key \"%s\"; the keys are %s".formatted(origin, line.key(), keys));
    }
    boolean isPath = option.type() == Path.class;
    setOption(option, isPath ? file.resolveSibling(line.value()).toString() : line.value(), origin);
  }

  /** Parses {@code value} as a command-line flag, so that all three sources use the same syntax. */
  private void setOption(OptionSpec option, String value, String origin) {
    if (value.isEmpty()) {
      // Ignoring an empty SEQGATE_DATA would silently serve a different store.
      throw new CommandException(origin + " is set but empty");
    }
    String flag = option.longestName();
    try {
      Object parsed =
          new CommandLine(new NodeSettings())
              .setCaseInsensitiveEnumValuesAllowed(true)
              .parseArgs(flag + "=" + value)
              .matchedOption(flag)
              .getValue();
      if (!isFlagGiven.test(flag)) {
        option.setValue(parsed);
      }
    } catch (ParameterException e) {
      throw new CommandException(origin + ": " + e.getMessage(), e);
    }
  }

  private static String getKey(OptionSpec option) {
    return option.longestName().substring("--".length());
  }
}
