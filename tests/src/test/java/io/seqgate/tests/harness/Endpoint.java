package io.seqgate.tests.harness;

import java.nio.file.Path;
import java.util.Map;

/** A server that a client can connect to: Seqgate, PostgreSQL or a connection pooler. */
public interface Endpoint {
  String LOOPBACK = "127.0.0.1";
  String DEFAULT_USER = "postgres";

  int getPort();

  String getDatabase();

  default String getHost() {
    return LOOPBACK;
  }

  default String getUser() {
    return DEFAULT_USER;
  }

  default String getAddress() {
    return getHost() + ":" + getPort();
  }

  /** Returns the connection URI that libpq and Seqgate's commands accept. */
  default String getUrl() {
    return "postgresql://" + getUser() + "@" + getAddress() + "/" + getDatabase();
  }

  /**
   * Returns the JDBC URL. More parameters may be appended with {@code &}; a later {@code user}
   * overrides the default.
   */
  default String getJdbcUrl() {
    return "jdbc:postgresql://" + getAddress() + "/" + getDatabase() + "?user=" + getUser();
  }

  /** Returns the environment variables that make libpq connect to this endpoint. */
  default Map<String, String> getLibpqEnvironment() {
    return Map.of(
        "PGHOST",
        getHost(),
        "PGPORT",
        "" + getPort(),
        "PGUSER",
        getUser(),
        "PGDATABASE",
        getDatabase());
  }

  /**
   * Opens a connection, with optional pgjdbc parameters such as {@code "preferQueryMode=simple"}.
   */
  default SqlConnection connect(String... parameters) {
    return SqlConnection.connect(getJdbcUrl() + "&" + String.join("&", parameters));
  }

  /** Executes {@code sql} on a new connection, and closes the connection. */
  default void execute(String sql) {
    try (SqlConnection session = connect()) {
      session.execute(sql);
    }
  }

  /** Returns a command that runs a libpq program against this endpoint. */
  default Command newClientCommand(Path program, Object... arguments) {
    return Command.of(program).withArguments(arguments).withEnvironment(getLibpqEnvironment());
  }

  /** Returns a command that runs psql 18 against this endpoint, without reading {@code .psqlrc}. */
  default Command newPsqlCommand(Object... arguments) {
    return newClientCommand(ProgramLocator.findPostgresBinDirectory(18).resolve("psql"), "-X")
        .withArguments(arguments);
  }

  static Endpoint of(int port, String database) {
    return of(DEFAULT_USER, port, database);
  }

  static Endpoint of(String user, int port, String database) {
    return new Endpoint() {
      @Override
      public String getUser() {
        return user;
      }

      @Override
      public int getPort() {
        return port;
      }

      @Override
      public String getDatabase() {
        return database;
      }
    };
  }
}
