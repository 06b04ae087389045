package io.seqgate.gateway.migrate;

import static java.util.stream.Collectors.joining;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.remote.ConnectionOptions;
import io.seqgate.gateway.remote.ServerUrl;
import io.seqgate.gateway.terminal.Progress;
import io.seqgate.gateway.terminal.TextTable;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code seqgate import}. */
@Command(
    name = "import",
    description = {
      "Copy sequences from a live PostgreSQL, with their options and current values.",
      "It never moves a sequence back, so it is safe to repeat."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ImportCommand implements Callable<Integer> {
  @Spec private CommandSpec command;
  @Mixin private ConnectionOptions remote;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "URL",
      description = "The PostgreSQL database, as postgresql://USER@HOST:PORT/DATABASE.")
  private String from;

  @Option(
      names = "--include",
      paramLabel = "SCHEMA.NAME",
      description = "Copy only these; * stands for any text. May be repeated.")
  private List<String> included = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "SCHEMA.NAME",
      description = "Leave these out; * stands for any text. May be repeated.")
  private List<String> excluded = new ArrayList<>();

  @Option(
      names = "--margin",
      paramLabel = "N",
      description = "Skip N values of each sequence, for PostgreSQL to use until the cut-over.")
  private long margin;

  @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
  private boolean dryRun;

  @Option(
      names = "--print-alter",
      description = "Print the ALTER TABLE script that switches the columns over to Seqgate.")
  private boolean printAlter;

  @Override
  public Integer call() throws SQLException {
    if (margin < 0) {
      throw new ParameterException(command.commandLine(), "--margin must not be negative");
    }
    PrintWriter out = command.commandLine().getOut();
    PrintWriter err = command.commandLine().getErr();
    ServerUrl sourceUrl =
        ConnectionOptions.parseUrlOption(command, "--from", from, ServerUrl.POSTGRESQL_PORT);
    TargetDatabase target = new TargetDatabase(remote);
    Map<String, ImportPlan.ExistingSequence> existing = target.listSequences();
    BatchRunner.ConnectionFactory postgres = () -> SourceDatabase.connect(sourceUrl);
    List<SourceSequence> sequences;
    List<CutoverScript.Column> columns;
    try (Connection connection = postgres.connect()) {
      SourceDatabase source = new SourceDatabase(connection);
      List<SourceSequence> selected = selectSequences(source);
      columns = printAlter ? source.listColumns() : List.of();
      try (Progress progress = new Progress(err, "read", selected.size())) {
        sequences =
            PositionReader.read(postgres.startingWith(connection), selected, progress).stream()
                .map(sequence -> sequence.withMargin(margin))
                .toList();
      }
    }

    ImportPlan plan = ImportPlan.of(sequences, existing);
    for (SourceSequence sequence : plan.withDifferentOptions()) {
      err.println(
          "seqgate: " + sequence.getQualifiedName() + " has other options here, and keeps them");
    }
    // With --print-alter, standard output is for psql.
    PrintWriter report = printAlter ? err : out;
    if (dryRun) {
      printPlan(plan, report);
    } else {
      try (Progress progress = new Progress(err, "created", plan.toCreate().size())) {
        target.createSequences(plan.toCreate(), progress);
      }
      try (Progress progress = new Progress(err, "advanced", plan.toAdvance().size())) {
        target.advanceSequences(plan.toAdvance(), progress);
      }
    }
    report.printf(
        dryRun
            ? "Dry run: would create %s, advance %s and keep %s.%n"
            : "Created %s, advanced %s and kept %s.%n",
        plan.toCreate().size(),
        plan.toAdvance().size(),
        plan.toKeep().size());
    if (printAlter) {
      String script = CutoverScript.render(sequences, columns);
      // A dry run imported nothing, so comment the script out in case it is piped into psql.
      out.print(dryRun ? script.replaceAll("(?m)^", "-- ") : script);
      out.flush();
    }
    return ExitCode.OK;
  }

  private List<SourceSequence> selectSequences(SourceDatabase source) throws SQLException {
    Predicate<String> isIncluded = compileGlobs(included.isEmpty() ? List.of("*") : included);
    List<SourceSequence> found =
        source.listSequences(isIncluded.and(compileGlobs(excluded).negate()));
    if (found.isEmpty() && !included.isEmpty()) {
      throw new CommandException(
          "no sequence matches --include; write SCHEMA.NAME, without quotes");
    }
    return found;
  }

  private static Predicate<String> compileGlobs(List<String> patterns) {
    String regex =
        patterns.stream()
            .map(
                glob -> Stream.of(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")))
            .collect(joining("|"));
    return Pattern.compile(regex, Pattern.DOTALL).asMatchPredicate();
  }

  private static void printPlan(ImportPlan plan, PrintWriter report) {
    TextTable table = new TextTable("ACTION", "SEQUENCE", ">NEXT IS PAST");
    plan.toCreate().forEach(sequence -> addPlanRow("create", sequence, table));
    plan.toAdvance().forEach(sequence -> addPlanRow("advance", sequence, table));
    plan.toKeep().forEach(sequence -> addPlanRow("keep", sequence, table));
    table.print(report);
  }

  private static void addPlanRow(String action, SourceSequence sequence, TextTable table) {
    table.addRow(action, sequence.getQualifiedName(), sequence.sequence().getCurrentValue());
  }
}
