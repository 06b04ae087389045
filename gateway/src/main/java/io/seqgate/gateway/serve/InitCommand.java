package io.seqgate.gateway.serve;

import io.seqgate.gateway.config.Converters;
import io.seqgate.store.InitOptions;
import io.seqgate.store.RaftStore;
import io.seqgate.store.api.ShellWords;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code init} command, which creates a data directory. */
@Command(
    name = "init",
    description = "Create a data directory for a single node or a cluster member.")
@SuppressWarnings("NullAway.Init") // picocli fills in the fields.
public final class InitCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      required = true,
      description = "The directory, which must be empty or not exist.")
  private Path data;

  @Option(
      names = "--block-size",
      paramLabel = "N",
      converter = Converters.CountConverter.class,
      description =
          "How many values a sequence reserves at a time; 1 means no gaps. Default: 1000.")
  private int blockSize;

  @Option(names = "--node", paramLabel = "NAME", description = "This node's name in its cluster.")
  private @Nullable String node;

  @Option(
      names = "--peers",
      paramLabel = "NAME=HOST:PORT,...",
      description = "All initial members of a new cluster, this node included.")
  private @Nullable String peers;

  @Option(
      names = "--join",
      paramLabel = "HOST:PORT",
      description = "This node's own peer address, where it waits to be added to a cluster.")
  private @Nullable String join;

  @Override
  public void run() {
    RaftStore.init(data, new InitOptions(node, peers, join, blockSize));
    spec.commandLine()
        .getOut()
        .println(
            "Created " + data + ". Start it with: seqgate serve --data " + ShellWords.quote(data));
  }
}
