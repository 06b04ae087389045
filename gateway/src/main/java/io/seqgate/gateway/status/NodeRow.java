package io.seqgate.gateway.status;

import io.seqgate.gateway.remote.Queries;
import io.seqgate.gateway.terminal.TextTable;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of {@code seqgate.nodes}. Its component names are the keys of {@code status --json}. */
public record NodeRow(
    String node,
    String role,
    @Nullable String peerAddress,
    @Nullable String clientAddress,
    long lag) {

  public static List<NodeRow> queryAll(Connection connection) throws SQLException {
    return Queries.queryList(
        connection,
        "SELECT node, role, peer_address, client_address, lag FROM seqgate.nodes ORDER BY node",
        row ->
            new NodeRow(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getLong(5)));
  }

  public static void printTable(List<NodeRow> nodes, PrintWriter out) {
    TextTable table = new TextTable("NODE", "ROLE", "CLIENT ADDRESS", "PEER ADDRESS", ">LAG");
    for (NodeRow node : nodes) {
      table.addRow(node.node(), node.role(), node.clientAddress(), node.peerAddress(), node.lag());
    }
    table.print(out);
  }
}
