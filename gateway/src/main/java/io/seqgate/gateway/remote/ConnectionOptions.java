package io.seqgate.gateway.remote;

import java.sql.Connection;
import java.sql.SQLException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code --url} option of each command that talks to a running node; a picocli mixin. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ConnectionOptions {
  private static final String LOCAL_NODE = "postgresql://127.0.0.1:" + ServerUrl.SEQGATE_PORT;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  // A String rather than a converted type: picocli prints a value that it cannot convert, which
  // would reveal the password.
  @Option(
      names = "--url",
      paramLabel = "URL",
      description = {
        "Seqgate's address, as postgresql://USER@HOST:PORT,HOST:PORT/seqgate?sslmode=MODE."
            + " The password comes from the URL, PGPASSWORD or ~/.pgpass.",
        "Default: SEQGATE_URL, else " + LOCAL_NODE
      })
  private String url = System.getenv().getOrDefault("SEQGATE_URL", LOCAL_NODE);

  public ServerUrl parseUrl() {
    return parseUrlOption(command, "--url", url, ServerUrl.SEQGATE_PORT);
  }

  /**
   * Parses {@code text}, the value of {@code option}. An invalid URL is a usage error of {@code
   * command}.
   */
  public static ServerUrl parseUrlOption(
      CommandSpec command, String option, String text, int defaultPort) {
    try {
      return ServerUrl.parse(text, defaultPort);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command.commandLine(), option + ": " + e.getMessage());
    }
  }

  /** Opens a new connection. A failure's message is suitable for the user. */
  public Connection connect() throws SQLException {
    return Connector.connectToSeqgate(parseUrl());
  }
}
