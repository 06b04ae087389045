package io.seqgate.gateway.serve;

import io.seqgate.gateway.config.ConfigResolver;
import io.seqgate.gateway.config.NodeSettings;
import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.log.LogConfigurator;
import io.seqgate.gateway.version.ProductVersion;
import io.seqgate.store.InitOptions;
import io.seqgate.store.RaftStore;
import java.io.IOException;
import java.nio.file.Path;
import java.security.Security;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code serve} command, which runs a node until it receives a stop signal. */
@Command(
    name = "serve",
    description = "Run a node.",
    sortOptions = false,
    abbreviateSynopsis = true,
    footer = {
      "",
      "A flag such as --tls-key can also be the variable SEQGATE_TLS_KEY, or the key tls-key in the"
          + " --config file. A flag wins over a variable, and a variable over the file."
    })
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
public final class ServeCommand implements Callable<Integer> {
  static {
    // A peer may return under its host name on another IP address, and the JVM would cache the old
    // one for 30 s. It reads these once, so they are set before any option is parsed.
    Security.setProperty("networkaddress.cache.ttl", "1");
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
  }

  @Spec private CommandSpec spec;

  @Mixin private NodeSettings settings;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      defaultValue = "${env:SEQGATE_CONFIG}",
      description = "A YAML file of settings.")
  private @Nullable Path config;

  // Only a flag, so that a forgotten file or environment variable cannot leave authentication
  // disabled.
  @Option(
      names = "--recover-access",
      description =
          "Accept every loopback login as a superuser, to replace a lost password. Only a flag.")
  private boolean recoverAccess;

  @Override
  public Integer call() throws IOException {
    CompletableFuture<String> signal = StopSignals.installHandlers();
    CommandLine command = spec.commandLine();
    new ConfigResolver(settings, command.getParseResult()::hasMatchedOption)
        .resolve(config, System.getenv());
    LogConfigurator.setVerbosity(settings.logLevel);
    AccessMode accessMode = AccessMode.of(settings, recoverAccess);

    try (RunningNode node = new RunningNode(settings, accessMode)) {
      int port = node.start(this::resolveDataDirectory).getPort();
      boolean isWildcardAddress = settings.listen.getAddress().isAnyLocalAddress();
      String host = isWildcardAddress ? "localhost" : settings.listen.getHostString();
      command
          .getOut()
          .printf("Seqgate %s is ready: psql -h %s -p %s%n", ProductVersion.get(), host, port);
      node.runUntil(signal);
      LoggerFactory.getLogger(ServeCommand.class).info("Stopping on {}", signal.join());
    }
    return ExitCode.OK;
  }

  /**
   * Returns the data directory. Only the default directory is created on first use, and only
   * without a settings file, so that a mistyped path or an emptied file cannot restart the
   * sequences at 1.
   */
  private Path resolveDataDirectory() {
    if (settings.data != null) {
      return settings.data;
    }
    Path directory = getUserDataDirectory().resolve("seqgate");
    if (config != null) {
      throw new CommandException(
          "%s does not name the data directory: add \"data: DIR\" to it, or use --data or SEQGATE_DATA%s"
              .formatted(
                  config,
                  RaftStore.exists(directory) ? ". The default store is " + directory : ""));
    }
    if (!RaftStore.exists(directory)) {
      RaftStore.init(directory, InitOptions.SINGLE_NODE);
      LoggerFactory.getLogger(ServeCommand.class).info("Created a new store in {}", directory);
    }
    return directory;
  }

  /**
   * Returns the XDG data directory. As the specification requires, an empty or relative variable is
   * ignored.
   */
  private static Path getUserDataDirectory() {
    Path xdgDataHome = Path.of(System.getenv().getOrDefault("XDG_DATA_HOME", ""));
    if (xdgDataHome.isAbsolute()) {
      return xdgDataHome;
    }
    Path home = Path.of(System.getenv().getOrDefault("HOME", ""));
    return (home.isAbsolute() ? home : Path.of(System.getProperty("user.home")))
        .resolve(".local/share");
  }
}
