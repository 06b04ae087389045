package io.seqgate.gateway.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.jdbc.SslMode;
import org.postgresql.jdbcurlresolver.PgPassParser;
import org.postgresql.util.PSQLState;

/** Connects to a {@link ServerUrl} as libpq would, with its environment variables and .pgpass. */
public final class Connector {
  /** Maps each libpq parameter that pgjdbc interprets to its name there. */
  private static final Map<String, String> JDBC_NAMES =
      Map.of(
          "user", "user",
          "password", "password",
          "sslcert", "sslcert",
          "sslkey", "sslkey",
          "sslnegotiation", "sslNegotiation",
          "channel_binding", "channelBinding",
          "connect_timeout", "loginTimeout",
          "options", "options");

  private static final Map<String, String> VARIABLES =
      Map.of(
          "user", "PGUSER",
          "password", "PGPASSWORD",
          "sslmode", "PGSSLMODE",
          "sslrootcert", "PGSSLROOTCERT",
          "sslcrl", "PGSSLCRL",
          "sslcrldir", "PGSSLCRLDIR",
          "channel_binding", "PGCHANNELBINDING",
          "connect_timeout", "PGCONNECT_TIMEOUT");

  private static final String CONNECTION_EXCEPTION_CLASS = "08";
  private static final String CANNOT_CONNECT_NOW = "57P03";

  /** The SQLSTATEs with which a connection fails because it has TLS, or because it has none. */
  private static final Set<String> TRANSPORT_REJECTIONS = Set.of("08004", "08006", "28000");

  private Connector() {}

  /**
   * Connects to a Seqgate. Seqgate requests no password or SCRAM, so a server that requests a
   * cleartext or MD5 password is something else, and does not get it.
   */
  static Connection connectToSeqgate(ServerUrl url) throws SQLException {
    return connect(url, Map.of("dbname", "seqgate"), "none,scram-sha-256");
  }

  /** Connects to a PostgreSQL, with any authentication method that it requests. */
  public static Connection connectToPostgres(ServerUrl url) throws SQLException {
    return connect(url, Map.of(), null);
  }

  /**
   * Connects to the first host that responds. A failure has the SQLSTATE of the last host tried.
   *
   * @param defaults values for the parameters that neither the URL nor the environment sets
   * @param allowedMethods the authentication methods, or null for all
   */
  private static Connection connect(
      ServerUrl url, Map<String, String> defaults, @Nullable String allowedMethods)
      throws SQLException {
    Map<String, String> parameters = new HashMap<>(defaults);
    parameters.putIfAbsent("user", System.getProperty("user.name"));
    parameters.putIfAbsent("connect_timeout", "10");
    VARIABLES.forEach((key, variable) -> {
      String value = System.getenv(variable);
      if (value != null && !value.isEmpty()) {
        parameters.put(key, value);
      }
    });
    parameters.putAll(url.parameters());

    // Try one host at a time: .pgpass is searched by host, and pgjdbc would search it for the
    // whole list.
    List<String> failures = new ArrayList<>();
    String sqlState = "";
    for (ServerUrl.Host host : url.hosts()) {
      String user = requireNonNull(parameters.get("user"));
      String database = parameters.getOrDefault("dbname", user);
      Properties properties = createProperties(host, database, user, parameters);
      PGProperty.REQUIRE_AUTH.set(properties, allowedMethods);
      TlsOptions tls = TlsOptions.readFrom(properties);
      try {
        // Credentials stay out of the JDBC URL, because pgjdbc quotes the URL in its errors.
        return connect(
            "jdbc:postgresql://" + host + "/" + URLEncoder.encode(database, UTF_8),
            properties,
            tls);
      } catch (SQLException e) {
        failures.add("cannot connect to " + host + ": " + e.getMessage());
        sqlState = String.valueOf(e.getSQLState());
        if (!sqlState.startsWith(CONNECTION_EXCEPTION_CLASS)
            && !sqlState.equals(CANNOT_CONNECT_NOW)) {
          break;
        }
      }
    }
    throw new SQLException(String.join("\n", failures), sqlState);
  }

  /** Returns the names of the parameters that a URL may have, in order. */
  static SortedSet<String> listParameterNames() {
    SortedSet<String> names = new TreeSet<>(JDBC_NAMES.keySet());
    names.addAll(VARIABLES.keySet());
    return names;
  }

  private static Properties createProperties(
      ServerUrl.Host host, String database, String user, Map<String, String> parameters) {
    Properties properties = new Properties();
    properties.setProperty("ApplicationName", "seqgate");
    properties.setProperty("tcpKeepAlive", "true");
    String pgpassPassword = PgPassParser.getPassword(host.name(), "" + host.port(), database, user);
    if (pgpassPassword != null) {
      properties.setProperty("password", pgpassPassword);
    }
    JDBC_NAMES.forEach((key, jdbcName) -> {
      if (parameters.containsKey(key)) {
        properties.setProperty(jdbcName, parameters.get(key));
      }
    });
    TlsOptions.copyParameters(parameters, properties);
    return properties;
  }

  private static Connection connect(String jdbcUrl, Properties properties, TlsOptions tls)
      throws SQLException {
    if (!tls.verifiesCertificate()) {
      PGProperty.SSL_MODE.set(properties, tls.mode().value);
      return openConnection(jdbcUrl, properties);
    }
    // pgjdbc cannot verify a certificate under allow and prefer, so each transport is a separate
    // attempt here, in libpq's order.
    Properties verified = new Properties(properties);
    CertificateVerifier.install(verified);
    Properties plaintext = new Properties(properties);
    PGProperty.SSL_MODE.set(plaintext, SslMode.DISABLE.value);
    return switch (tls.mode()) {
      case DISABLE -> openConnection(jdbcUrl, plaintext);
      case ALLOW -> openWithFallback(jdbcUrl, plaintext, verified);
      case PREFER -> openWithFallback(jdbcUrl, verified, plaintext);
      case REQUIRE, VERIFY_CA, VERIFY_FULL -> openConnection(jdbcUrl, verified);
    };
  }

  private static Connection openWithFallback(String jdbcUrl, Properties first, Properties second)
      throws SQLException {
    try {
      return openConnection(jdbcUrl, first);
    } catch (SQLException firstFailure) {
      if (!TRANSPORT_REJECTIONS.contains(String.valueOf(firstFailure.getSQLState()))) {
        throw firstFailure;
      }
      try {
        return openConnection(jdbcUrl, second);
      } catch (SQLException e) {
        throw new SQLException(
            firstFailure.getMessage() + "\nsecond attempt: " + e.getMessage(), e.getSQLState(), e);
      }
    }
  }

  /** Opens a connection, and replaces those messages of pgjdbc that do not name the cause. */
  private static Connection openConnection(String jdbcUrl, Properties properties)
      throws SQLException {
    try {
      return DriverManager.getConnection(jdbcUrl, properties);
    } catch (SQLException e) {
      if (e.getCause() instanceof CertificateVerifier.RejectedException rejection) {
        throw new SQLException(rejection.getMessage(), PSQLState.CONNECTION_FAILURE.getState(), e);
      }
      if (String.valueOf(e.getMessage()).contains(PGProperty.REQUIRE_AUTH.getName())) {
        throw new SQLException(
            "the server requested an authentication method other than SCRAM-SHA-256, which Seqgate"
                + " never does; the password was not sent",
            e.getSQLState(),
            e);
      }
      throw e;
    }
  }
}
