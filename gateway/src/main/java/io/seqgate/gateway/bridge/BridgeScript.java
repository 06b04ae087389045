package io.seqgate.gateway.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.seqgate.gateway.remote.ServerUrl;
import io.seqgate.gateway.script.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Renders the bridge's SQL scripts. User input is written only into string literals, and never
 * inside a function body.
 */
final class BridgeScript {
  private static final Set<String> CREDENTIALS = Set.of("user", "password");

  /** Neither server can detect a deadlock that spans both, so this timeout resolves it. */
  private static final String LOCK_TIMEOUT = "-c lock_timeout=5s";

  private BridgeScript() {}

  static String renderInstall(ServerUrl url, List<String> grantees) throws IOException {
    return readResource("install.sql").replace("-- SERVER", renderServer(url))
        + grantees.stream().map(BridgeScript::renderPermit).collect(joining())
        + "COMMIT;\n";
  }

  private static String renderPermit(String role) {
    return "INSERT INTO seqgate.permits VALUES (%s, '*') ON CONFLICT DO NOTHING;\n"
        .formatted(SqlQuoting.quoteLiteral(SqlQuoting.quoteIdentifier(role)));
  }

  static String renderRemoval() throws IOException {
    return readResource("remove.sql");
  }

  private static String renderServer(ServerUrl url) {
    Map<String, String> server = new LinkedHashMap<>();
    server.put("host", url.hosts().stream().map(ServerUrl.Host::name).collect(joining(",")));
    server.put("port", url.hosts().stream().map(host -> "" + host.port()).collect(joining(",")));
    server.put("dbname", "seqgate");
    server.put("connect_timeout", "2");
    // PostgreSQL 18's postgres_fdw ignores connect_timeout, so TCP must detect an unreachable
    // host.
    server.put("tcp_user_timeout", "5000");
    server.put("keepalives_idle", "5");
    server.put("keepalives_interval", "1");
    Map<String, String> mapping = new LinkedHashMap<>();
    url.parameters()
        .forEach((key, value) -> (CREDENTIALS.contains(key) ? mapping : server).put(key, value));
    // The user's options come last, so they override the lock timeout.
    server.merge("options", LOCK_TIMEOUT, (given, defaults) -> defaults + " " + given);
    return "CREATE SERVER seqgate FOREIGN DATA WRAPPER postgres_fdw%s;\n"
            .formatted(renderOptions(server))
        + "CREATE USER MAPPING FOR CURRENT_USER SERVER seqgate%s;"
            .formatted(renderOptions(mapping));
  }

  private static String renderOptions(Map<String, String> options) {
    return options.isEmpty()
        ? ""
        : options.entrySet().stream()
            .map(option -> option.getKey() + " " + SqlQuoting.quoteLiteral(option.getValue()))
            .collect(joining(",\n  ", " OPTIONS (\n  ", ")"));
  }

  private static String readResource(String resource) throws IOException {
    try (InputStream in = requireNonNull(BridgeScript.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
