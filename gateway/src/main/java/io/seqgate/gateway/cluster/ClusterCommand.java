package io.seqgate.gateway.cluster;

import io.seqgate.gateway.remote.ConnectionOptions;
import io.seqgate.gateway.status.NodeRow;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code seqgate cluster}. The subcommands that change a running cluster are SQL clients of any one
 * of its nodes.
 */
@Command(
    name = "cluster",
    description = "Show and change the members of a cluster, or start one to try out.",
    subcommands = {CertificatesCommand.class, LocalCommand.class})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ClusterCommand {
  @Spec private CommandSpec command;

  @Command(name = "status", description = "Show each node's role, addresses and lag.")
  void printStatus(@Mixin ConnectionOptions remote) throws SQLException {
    try (Connection connection = remote.connect()) {
      NodeRow.printTable(NodeRow.queryAll(connection), command.commandLine().getOut());
    }
  }

  @Command(
      name = "add",
      description = "Add a running node that was made with init --join. It votes once caught up.")
  void addNode(
      @Mixin ConnectionOptions remote,
      @Parameters(paramLabel = "NODE", description = "The new node's name.") String node,
      @Parameters(paramLabel = "HOST:PORT", description = "Its peer address.") String address)
      throws SQLException {
    callFunction(remote, "add_node", node, address);
    printLine(node + " has caught up and votes.");
  }

  @Command(
      name = "remove",
      description = "Remove a node, running or not. A leader transfers leadership first.")
  void removeNode(
      @Mixin ConnectionOptions remote,
      @Parameters(paramLabel = "NODE", description = "The node's name.") String node,
      @Option(
              names = "--force",
              description = "Proceed although a remaining member has missed a membership change.")
          boolean force)
      throws SQLException {
    // A node of the first release has only the function with one parameter.
    callFunction(remote, "remove_node", force ? new Object[] {node, true} : new Object[] {node});
    printLine(node + " was removed. Its data directory can be deleted.");
  }

  @Command(name = "transfer-leader", description = "Transfer leadership, skipping no value.")
  void transferLeader(
      @Mixin ConnectionOptions remote,
      @Parameters(paramLabel = "NODE", description = "The next leader's name.") String node)
      throws SQLException {
    callFunction(remote, "transfer_leader", node);
    printLine(node + " leads.");
  }

  private static void callFunction(ConnectionOptions remote, String function, Object... arguments)
      throws SQLException {
    String placeholders = String.join(", ", Collections.nCopies(arguments.length, "?"));
    try (Connection connection = remote.connect();
        PreparedStatement statement =
            connection.prepareStatement("SELECT seqgate." + function + "(" + placeholders + ")")) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      statement.execute();
    }
  }

  private void printLine(String line) {
    command.commandLine().getOut().println(line);
  }
}
