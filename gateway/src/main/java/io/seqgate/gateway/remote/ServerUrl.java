package io.seqgate.gateway.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A URL in libpq's form, {@code postgresql://user:password@host:port,host:port/database?key=value}.
 * Neither {@link #toString} nor any error contains the password, or text that could be a mistyped
 * password.
 *
 * @param parameters keyed by libpq's names, including the user, password and database
 */
public record ServerUrl(List<Host> hosts, Map<String, String> parameters) {
  public static final int SEQGATE_PORT = 7432;
  public static final int POSTGRESQL_PORT = 5432;

  private static final Pattern URL =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?"
              + "(?<hosts>[^@/?]*)(?:/(?<dbname>[^@?]*))?(?:\\?(?<query>.*))?");
  private static final Pattern HOST =
      Pattern.compile("(?:\\[(?<v6>[0-9A-Fa-f:.]+)]|(?<name>[\\w.-]*))(?::(?<port>\\d{1,5}))?");

  public ServerUrl {
    hosts = List.copyOf(hosts);
    parameters = Collections.unmodifiableMap(new TreeMap<>(parameters));
  }

  /** One host and port to try. */
  public record Host(String name, int port) {
    @Override
    public String toString() {
      return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }
  }

  /**
   * Parses a URL.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static ServerUrl parse(String text, int defaultPort) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw newMalformedUrlError();
    }
    List<Host> hosts =
        Stream.of(url.group("hosts").split(",", -1))
            .map(host -> parseHost(host, defaultPort))
            .toList();
    Map<String, String> parameters = new TreeMap<>();
    for (String key : List.of("user", "password", "dbname")) {
      putDecoded(parameters, key, url.group(key));
    }
    String query = url.group("query");
    if (query != null && !query.isEmpty()) {
      for (String pair : query.split("&", -1)) {
        String[] parts = pair.split("=", 2);
        if (parts.length < 2) {
          throw newMalformedUrlError();
        }
        if (!Connector.listParameterNames().contains(parts[0])) {
          throw new IllegalArgumentException(
              "the URL has a parameter that is not one of "
                  + String.join(", ", Connector.listParameterNames()));
        }
        putDecoded(parameters, parts[0], parts[1]);
      }
    }
    return new ServerUrl(hosts, parameters);
  }

  /** Returns only the hosts and ports. */
  @Override
  public String toString() {
    return hosts.stream().map(Host::toString).collect(joining(","));
  }

  private static Host parseHost(String text, int defaultPort) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      throw newMalformedUrlError();
    }
    String name = requireNonNullElse(host.group("v6"), host.group("name"));
    int port = host.group("port") == null ? defaultPort : Integer.parseInt(host.group("port"));
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException("the URL has a port that is not between 1 and 65535");
    }
    return new Host(name.isEmpty() ? "127.0.0.1" : name, port);
  }

  private static void putDecoded(
      Map<String, String> parameters, String key, @Nullable String encoded) {
    if (encoded == null || encoded.isEmpty()) {
      return;
    }
    try {
      // libpq reads a plus sign literally, whereas URLDecoder would decode it as a space.
      parameters.put(key, URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      // Omit the cause, because its message quotes the text.
      throw newMalformedUrlError();
    }
  }

  private static IllegalArgumentException newMalformedUrlError() {
    return new IllegalArgumentException(
        "the URL must look like"
            + " postgresql://USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?sslmode=MODE; in a"
            + " password, write @ as %40, / as %2F and % as %25");
  }
}
