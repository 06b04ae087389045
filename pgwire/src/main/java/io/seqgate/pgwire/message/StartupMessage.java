package io.seqgate.pgwire.message;

import static java.util.Objects.requireNonNullElse;

import io.seqgate.pgwire.backend.ClientErrorException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A StartupMessage: int32 length, int32 version, then names and values as strings, terminated by an
 * empty name.
 *
 * @param extensions the requested protocol extensions, none of which is supported
 */
public record StartupMessage(
    int minorVersion,
    String user,
    String database,
    Map<String, String> settings,
    List<String> extensions) {

  private static final int MAJOR_VERSION = 3;
  private static final int MAX_MINOR_VERSION = 2;
  private static final Set<String> FALSE_VALUES = Set.of("false", "off", "no", "0");

  /** One argument in {@code options}. It ends at whitespace that no backslash escapes. */
  private static final Pattern ARGUMENT =
      Pattern.compile("(?s)(?:\\\\.|[^\\\\\\p{javaWhitespace}])++");

  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.)");

  /** Decodes the fields after the version, or throws a {@link ClientErrorException}. */
  public static StartupMessage decode(int version, FieldReader in) {
    int minor = version & 0xFFFF;
    if (version >>> 16 != MAJOR_VERSION) {
      throw new ClientErrorException(
          SqlStates.FEATURE_NOT_SUPPORTED,
          "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2"
              .formatted(version >>> 16, minor));
    }
    Map<String, String> namedSettings = new LinkedHashMap<>();
    List<String> extensions = new ArrayList<>();
    for (String name = in.readString(); !name.isEmpty(); name = in.readString()) {
      String value = in.readString();
      if (name.equals("replication")) {
        rejectReplication(value);
      } else if (name.startsWith("_pq_.")) {
        extensions.add(name);
      } else {
        namedSettings.put(name, value);
      }
    }
    in.requireEnd();
    String user = requireNonNullElse(namedSettings.remove("user"), "");
    String database = requireNonNullElse(namedSettings.remove("database"), "");
    String options = requireNonNullElse(namedSettings.remove("options"), "");
    if (user.isEmpty()) {
      throw new ClientErrorException(
          SqlStates.INVALID_AUTHORIZATION, "no PostgreSQL user name specified in startup packet");
    }
    Map<String, String> settings = parseOptions(options);
    settings.putAll(namedSettings);
    return new StartupMessage(
        minor,
        user,
        database.isEmpty() ? user : database,
        Collections.unmodifiableMap(settings),
        extensions);
  }

  /**
   * Returns whether the client requested an unsupported minor version or extension, and so must be
   * sent NegotiateProtocolVersion.
   */
  public boolean needsNegotiation() {
    return minorVersion > MAX_MINOR_VERSION || !extensions.isEmpty();
  }

  /** Returns the major and minor version that the connection will use. */
  public int getNegotiatedVersion() {
    return MAJOR_VERSION << 16 | Math.min(minorVersion, MAX_MINOR_VERSION);
  }

  public int getCancelSecretLength() {
    return minorVersion >= 2 ? 32 : 4;
  }

  private static void rejectReplication(String value) {
    if (!FALSE_VALUES.contains(value.toLowerCase(Locale.ROOT))) {
      throw new ClientErrorException(
          SqlStates.FEATURE_NOT_SUPPORTED, "replication connections are not supported");
    }
  }

  /** Parses {@code -c a=b}, {@code -ca=b} and {@code --a-b=c}. */
  private static Map<String, String> parseOptions(String options) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (var arguments = splitArguments(options).iterator(); arguments.hasNext(); ) {
      String argument = arguments.next();
      if (!argument.startsWith("-c") && !argument.startsWith("--")) {
        throw new ClientErrorException(
            SqlStates.SYNTAX_ERROR,
            "invalid command-line argument for server process: " + argument);
      }
      String setting =
          argument.equals("-c") && arguments.hasNext() ? arguments.next() : argument.substring(2);
      int separatorIndex = setting.indexOf('=');
      if (separatorIndex < 0) {
        throw new ClientErrorException(
            SqlStates.SYNTAX_ERROR, "-c " + setting + " requires a value");
      }
      settings.put(
          setting.substring(0, separatorIndex).replace('-', '_'),
          setting.substring(separatorIndex + 1));
    }
    return settings;
  }

  /** Splits {@code options} at whitespace. A backslash escapes the next character. */
  private static List<String> splitArguments(String options) {
    return ARGUMENT
        .matcher(options)
        .results()
        .map(argument -> ESCAPE.matcher(argument.group()).replaceAll("$1"))
        .toList();
  }
}
