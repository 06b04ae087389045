package io.seqgate.gateway.config;

import io.seqgate.gateway.log.LogConfigurator.Verbosity;
import io.seqgate.pgwire.ProtocolLimits;
import io.seqgate.store.StoreOptions;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * A node's settings. The flag {@code --max-connections} is also the variable {@code
 * SEQGATE_MAX_CONNECTIONS} and the key {@code max-connections}; see {@link ConfigResolver}. No
 * setting changes a query's result. The fields are assigned once, before the node starts.
 */
public final class NodeSettings {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "A directory made by 'seqgate init'. Default: seqgate in $XDG_DATA_HOME or"
              + " ~/.local/share, made on first use. Required with --config.")
  public @Nullable Path data;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      converter = Converters.AddressConverter.class,
      description =
          "Where clients connect. Off loopback it needs TLS and a login role. Default:"
              + " 127.0.0.1:7432.")
  public InetSocketAddress listen = new Converters.AddressConverter().convert("127.0.0.1:7432");

  @Option(
      names = "--advertise",
      paramLabel = "HOST:PORT",
      description = "The client address shown in seqgate.nodes. Default: that of --listen.")
  public @Nullable String advertise;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "The certificate chain shown to clients, in PEM. Reloaded when it changes.")
  public @Nullable Path tlsCert;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PKCS#8 PEM.")
  public @Nullable Path tlsKey;

  @Option(
      names = "--http",
      paramLabel = "HOST:PORT",
      converter = Converters.AddressConverter.class,
      description = "Serves /metrics, /health and /ready, without authentication. Default: off.")
  public @Nullable InetSocketAddress http;

  @Option(
      names = "--max-connections",
      paramLabel = "N",
      converter = Converters.CountConverter.class,
      description =
          "The maximum number of clients. Default: ${DEFAULT-VALUE}, or what the file limit"
              + " allows.")
  public int maxConnections = ProtocolLimits.DEFAULTS.maxConnections();

  @Option(
      names = "--max-message-bytes",
      paramLabel = "N",
      converter = Converters.CountConverter.class,
      description = "The maximum size of a client's message. Default: ${DEFAULT-VALUE}.")
  public int maxMessageBytes = ProtocolLimits.DEFAULTS.maxMessageBytes();

  @Option(
      names = "--login-timeout",
      paramLabel = "TIME",
      converter = Converters.DurationConverter.class,
      description = "How long a client may take to authenticate. Default: 30s.")
  public Duration loginTimeout = ProtocolLimits.DEFAULTS.loginTimeout();

  @Option(
      names = "--threads",
      paramLabel = "N",
      converter = Converters.CountConverter.class,
      description = "Threads that serve clients. Default: half the processors, up to 16.")
  public int threads = Math.min(16, (Runtime.getRuntime().availableProcessors() + 1) / 2);

  @Option(
      names = "--busy-poll",
      arity = "1",
      paramLabel = "true|false",
      description =
          "Whether busy threads poll between requests, for lower latency. Default: true,"
              + " unless there is one processor.")
  public boolean busyPoll = Runtime.getRuntime().availableProcessors() > 1;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      description = "warn, info or debug. Default: info.")
  public Verbosity logLevel = Verbosity.INFO;

  @Option(
      names = "--lease",
      paramLabel = "TIME",
      converter = Converters.DurationConverter.class,
      description =
          "The shortest time that a cluster's node serves without contact with a quorum. It grows"
              + " with the round trip between nodes. Default: 300ms.")
  private Duration lease = StoreOptions.DEFAULTS.lease();

  @Option(
      names = "--peer-address",
      paramLabel = "HOST:PORT",
      description = "Lets a one-node store grow into a cluster. The address is remembered.")
  private @Nullable String peerAddress;

  @Option(
      names = "--peer-tls",
      paramLabel = "DIR",
      description = "Holds ca.crt, NODE.crt and NODE.key for peers. Default: tls in --data.")
  private @Nullable Path peerTls;

  @Option(
      names = "--checkpoint-entries",
      paramLabel = "N",
      converter = Converters.CountConverter.class,
      description = "Log entries between checkpoints. Default: ${DEFAULT-VALUE}.")
  private int checkpointEntries = StoreOptions.DEFAULTS.checkpointEntries();

  public StoreOptions toStoreOptions() {
    return new StoreOptions(lease, peerAddress, peerTls, checkpointEntries);
  }
}
