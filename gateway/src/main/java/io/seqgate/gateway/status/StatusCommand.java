package io.seqgate.gateway.status;

import io.seqgate.gateway.remote.ConnectionOptions;
import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.gateway.terminal.TextTable;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** {@code seqgate status}. */
@Command(name = "status", description = "Show the nodes, and how much of each sequence is used.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class StatusCommand implements Callable<Integer> {
  private static final int BAR_WIDTH = 20;

  @Spec private CommandSpec command;
  @Mixin private ConnectionOptions remote;

  @Option(names = "--json", description = "Print JSON instead of tables.")
  private boolean json;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Show the N sequences with the highest usage. Default: ${DEFAULT-VALUE}")
  private long limit = 50;

  @Override
  public Integer call() throws SQLException {
    if (limit < 0) {
      throw new ParameterException(command.commandLine(), "--limit must not be negative");
    }
    Status status;
    try (Connection connection = remote.connect()) {
      status = Status.queryStatus(connection, limit);
    }
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(
          JsonMapper.builder()
              .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
              .build()
              .writerWithDefaultPrettyPrinter()
              .writeValueAsString(status));
    } else {
      NodeRow.printTable(status.nodes(), out);
      out.println();
      printSequences(status, out);
    }
    return ExitCode.OK;
  }

  private static void printSequences(Status status, PrintWriter out) {
    if (status.sequenceCount() == 0) {
      out.println("No sequences yet. Make one in psql: CREATE SEQUENCE orders;");
      return;
    }
    TextTable table = new TextTable("SEQUENCE", "TYPE", ">RESERVED TO", ">BLOCK SIZE", ">USED", "");
    for (Status.Usage usage : status.sequences()) {
      Double used = usage.percentUsed();
      table.addRow(
          SqlQuoting.quoteQualifiedName(usage.schema(), usage.name()),
          usage.dataType(),
          usage.currentValue(),
          Objects.toString(usage.blockSize(), "default"),
          used == null ? null : formatPercent(used),
          used == null ? "" : formatBar(used));
    }
    table.print(out);
    long omittedCount = status.sequenceCount() - status.sequences().size();
    if (omittedCount > 0) {
      out.println("and " + omittedCount + " more; raise --limit to see them");
    }
  }

  /** Rounds down, so that 100% is shown only for an exhausted sequence. */
  private static String formatPercent(double used) {
    return BigDecimal.valueOf(used).setScale(1, RoundingMode.DOWN) + "%";
  }

  private static String formatBar(double percent) {
    int filled = (int) (percent * BAR_WIDTH / 100);
    return "[" + "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled) + "]";
  }
}
