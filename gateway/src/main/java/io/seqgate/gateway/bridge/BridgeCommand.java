package io.seqgate.gateway.bridge;

import io.seqgate.gateway.remote.ConnectionOptions;
import io.seqgate.gateway.remote.ServerUrl;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code seqgate bridge}. It only prints SQL, and opens no connection. */
@Command(
    name = "bridge",
    description = {
      "Print the SQL that lets your own PostgreSQL use Seqgate in column defaults.",
      "Give the URL by which PostgreSQL reaches Seqgate. A password in it goes into the SQL;"
          + " PGPASSWORD and ~/.pgpass are not read."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BridgeCommand implements Callable<Integer> {
  @Spec private CommandSpec command;
  @Mixin private ConnectionOptions remote;

  @Option(
      names = "--grant",
      paramLabel = "ROLE",
      description =
          "Let this PostgreSQL role allocate from every sequence and counter. May be repeated.")
  private List<String> grantees = new ArrayList<>();

  @Option(names = "--remove", description = "Print the SQL that removes the bridge instead.")
  private boolean remove;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = command.commandLine().getOut();
    out.print(remove ? BridgeScript.renderRemoval() : renderInstallScript());
    out.flush();
    return ExitCode.OK;
  }

  private String renderInstallScript() throws IOException {
    ServerUrl url = remote.parseUrl();
    if (!url.parameters().containsKey("password")) {
      command
          .commandLine()
          .getErr()
          .println(
              "seqgate: the URL has no password, so postgres_fdw will connect only if a superuser"
                  + " runs this script");
    }
    return BridgeScript.renderInstall(url, grantees);
  }
}
