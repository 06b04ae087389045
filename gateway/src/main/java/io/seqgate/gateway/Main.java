package io.seqgate.gateway;

import io.seqgate.gateway.backup.BackupCommand;
import io.seqgate.gateway.backup.RestoreCommand;
import io.seqgate.gateway.bridge.BridgeCommand;
import io.seqgate.gateway.cluster.ClusterCommand;
import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.migrate.ImportCommand;
import io.seqgate.gateway.serve.InitCommand;
import io.seqgate.gateway.serve.ServeCommand;
import io.seqgate.gateway.status.StatusCommand;
import io.seqgate.gateway.version.ProductVersion;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The entry point. Runs one subcommand, and exits with 0 on success, 1 if the command failed, or 2
 * for a usage error.
 */
@Command(
    name = "seqgate",
    description = "A sequence server that speaks PostgreSQL's wire protocol.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    subcommands = {
      ServeCommand.class,
      InitCommand.class,
      StatusCommand.class,
      ClusterCommand.class,
      BridgeCommand.class,
      ImportCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      CommandLine.HelpCommand.class,
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(createCommandLine().execute(args));
  }

  private static CommandLine createCommandLine() {
    return new CommandLine(new Main())
        // Scripts and JSON are UTF-8 whatever the locale.
        .setOut(new PrintWriter(System.out, true, StandardCharsets.UTF_8))
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(Main::reportUsage)
        .setExecutionExceptionHandler(Main::reportFailure);
  }

  private static int reportUsage(ParameterException error, String[] args) {
    CommandLine command = error.getCommandLine();
    PrintWriter err = command.getErr();
    // picocli quotes an unmatched argument, which may be a URL with a password.
    err.println(
        "seqgate: "
            + String.valueOf(error.getMessage())
                .replaceAll("(postgres(?:ql)?://)[^ ]*'", "$1...'"));
    UnmatchedArgumentException.printSuggestions(error, err);
    err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parseResult)
      throws Exception {
    String message = describeFailure(failure);
    if (message == null) {
      // An unexpected exception is a bug, so keep its stack trace.
      throw failure;
    }
    command.getErr().println("seqgate: " + message);
    return ExitCode.SOFTWARE;
  }

  /** Returns the message for an error that the user can correct, or null for any other. */
  private static @Nullable String describeFailure(Throwable failure) {
    return switch (failure) {
      // These only wrap their cause.
      case BatchUpdateException _,
          UncheckedIOException _,
          CompletionException _,
          ExecutionException _ ->
          failure.getCause() == null ? null : describeFailure(failure.getCause());
      // The message of these three is only the path.
      case NoSuchFileException _ -> failure.getMessage() + ": no such file or directory";
      case AccessDeniedException _ -> failure.getMessage() + ": permission denied";
      case FileAlreadyExistsException _ -> failure.getMessage() + ": already exists";
      case InvalidPathException invalid ->
          invalid.getInput() + ": not a valid path in this locale; try LC_ALL=C.UTF-8";
      case CommandException _, StoreException _, SQLException _, IOException _ ->
          Objects.toString(failure.getMessage(), failure.toString());
      default -> null;
    };
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"seqgate " + ProductVersion.get()};
    }
  }
}
