package io.seqgate.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests a role's {@code CONNECTION LIMIT} on a node that runs logins on several event loops. */
@Tag("slow")
class ConnectionLimitIT {
  private static final int CLIENT_COUNT = 8;
  private static final int ROUND_COUNT = 20;

  /** Each setting lengthens the login, so that logins overlap. */
  private static final String STARTUP_OPTIONS = "options=" + "-cTimeZone=CET%20".repeat(500);

  @Test
  void concurrentLoginsFillConnectionLimitExactly() {
    try (SeqgateNode node = SeqgateNode.init().withFlags("--threads", CLIENT_COUNT).start();
        SqlConnection admin = node.connect();
        ExecutorService clients = Executors.newFixedThreadPool(CLIENT_COUNT)) {
      admin.execute("CREATE USER admin SUPERUSER PASSWORD 'admin'");
      admin.execute("CREATE USER app PASSWORD 'app' CONNECTION LIMIT 2");

      for (int round = 0; round < ROUND_COUNT; round++) {
        List<SqlConnection> accepted =
            Stream.generate(() -> CompletableFuture.supplyAsync(() -> tryLogIn(node), clients))
                .limit(CLIENT_COUNT)
                .toList()
                .stream()
                .flatMap(login -> login.join().stream())
                .toList();

        assertThat(accepted).hasSize(2).allSatisfy(SqlConnection::close);
        Poller.waitUntil(
            "the sessions have ended",
            () -> admin.queryRows("SELECT FROM pg_stat_activity WHERE usename = 'app'").isEmpty());
      }
    }
  }

  private static Optional<SqlConnection> tryLogIn(SeqgateNode node) {
    try {
      return Optional.of(node.connect("user=app", "password=app", STARTUP_OPTIONS));
    } catch (SqlConnection.Failure failure) {
      assertThat(failure.getSqlState()).isEqualTo("53300");
      return Optional.empty();
    }
  }
}
