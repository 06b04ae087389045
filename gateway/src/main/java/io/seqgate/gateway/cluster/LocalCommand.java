package io.seqgate.gateway.cluster;

import static java.util.stream.Collectors.joining;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.serve.StopSignals;
import io.seqgate.store.InitOptions;
import io.seqgate.store.RaftStore;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code seqgate cluster local}. Each node is a separate process, so that the user can kill it. */
@Command(name = "local", description = "Run three nodes on this machine to try out, until Ctrl-C.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class LocalCommand implements Callable<Integer> {
  private static final String HOST = "127.0.0.1";

  @Spec private CommandSpec command;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Keep the nodes' data here. Without it the data is deleted at the end.")
  private @Nullable Path data;

  @Option(
      names = "--ports",
      paramLabel = "PORT",
      split = ",",
      defaultValue = "7432,7433,7434",
      description = "For clients, one for each node. Default: ${DEFAULT-VALUE}")
  private List<Integer> ports;

  @Option(
      names = "--peer-ports",
      paramLabel = "PORT",
      split = ",",
      defaultValue = "7532,7533,7534",
      description = "For peers, one for each node. Default: ${DEFAULT-VALUE}")
  private List<Integer> peerPorts;

  @Override
  public Integer call() throws IOException {
    if (ports.size() != peerPorts.size()) {
      throw new ParameterException(
          command.commandLine(), "--ports and --peer-ports must list the same number of ports");
    }
    String launcher = System.getProperty("seqgate.launcher");
    if (launcher == null) {
      throw new CommandException("run this command through bin/seqgate");
    }
    CompletableFuture<String> signal = StopSignals.installHandlers();
    Path root = data != null ? data : Files.createTempDirectory("seqgate-cluster");
    List<LocalNode> nodes = new ArrayList<>();
    try {
      for (int i = 0; i < ports.size(); i++) {
        Path directory = root.resolve(getNodeName(i));
        if (!RaftStore.exists(directory)) {
          RaftStore.init(directory, new InitOptions(getNodeName(i), formatPeers(), null, 0));
        }
        List<String> serveCommand =
            List.of(
                launcher, "serve", "--data", directory.toString(), "--listen", getClientAddress(i));
        nodes.add(
            new LocalNode(getNodeName(i), serveCommand, command.commandLine().getErr(), signal));
      }
      List<CompletableFuture<Long>> ready = nodes.stream().map(LocalNode::start).toList();
      CompletableFuture.anyOf(
              signal, CompletableFuture.allOf(ready.toArray(CompletableFuture[]::new)))
          .join();
      if (!signal.isDone()) {
        printInstructions(ready.stream().map(CompletableFuture::join).toList(), root);
      }
      signal.join();
    } finally {
      // Stop the nodes one at a time, so that each leader can transfer leadership while a majority
      // is running.
      nodes.forEach(LocalNode::stop);
      if (data == null) {
        DurableFiles.deleteRecursively(root);
      }
    }
    return ExitCode.OK;
  }

  private void printInstructions(List<Long> processIds, Path root) {
    PrintWriter out = command.commandLine().getOut();
    for (int i = 0; i < processIds.size(); i++) {
      out.printf(
          "%s is process %d, on %s%n", getNodeName(i), processIds.get(i), getClientAddress(i));
    }
    String hosts =
        IntStream.range(0, ports.size()).mapToObj(this::getClientAddress).collect(joining(","));
    out.printf(
        "Kill any of them: it is started again after %d seconds. Ctrl-C stops all and %s %s.%n"
            + "The cluster is ready: psql postgresql://%s/seqgate%n",
        LocalNode.RESTART_DELAY_SECONDS, data == null ? "deletes" : "keeps", root, hosts);
  }

  private String formatPeers() {
    return IntStream.range(0, peerPorts.size())
        .mapToObj(i -> getNodeName(i) + "=" + HOST + ":" + peerPorts.get(i))
        .collect(joining(","));
  }

  private String getClientAddress(int index) {
    return HOST + ":" + ports.get(index);
  }

  private static String getNodeName(int index) {
    return "n" + (index + 1);
  }
}
