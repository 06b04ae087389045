package io.seqgate.tests.operations;

import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MonitoringIT {
  private final String httpAddress = "127.0.0.1:" + TempResources.allocatePort();

  private HttpResponse<String> sendGet(String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + httpAddress + path)).build();
    return HttpClient.newHttpClient().send(request, BodyHandlers.ofString());
  }

  @Test
  void metricsAndLogsReportActivity() throws Exception {
    try (SeqgateNode node =
            SeqgateNode.init()
                .withFlags("--config", TempResources.createFile("c.yaml", "http: " + httpAddress));
        SqlConnection sql = node.start().connect()) {
      sql.execute("SELECT create_sequence('s' || n) FROM generate_series(1, 30) n");
      sql.execute("CREATE SEQUENCE \"a\"\"\nb\" MAXVALUE 10 BLOCK SIZE 1");
      sql.execute("CREATE SEQUENCE ring MAXVALUE 2 CYCLE; SELECT reserve('ring', 2)");
      sql.execute("SELECT nextval(?) FROM generate_series(1, 9)", "\"a\"\"\nb\"");

      String metrics = sendGet("/metrics").body();

      assertThat(metrics.lines())
          .contains(
              "seqgate_values_total 11.0",
              "seqgate_connections 1.0",
              "seqgate_leader 1.0",
              "seqgate_lag_entries{node=\"n1\"} 0.0",
              "seqgate_sequence_used_ratio{schema=\"public\",sequence=\"a\\\"\\nb\"} 0.9")
          .doesNotContain("seqgate_commit_seconds_count 0")
          .filteredOn(line -> line.startsWith("seqgate_sequence_used_ratio"))
          .hasSize(10)
          .noneMatch(line -> line.contains("ring"));
      assertThat(sendGet("/ready").statusCode()).isEqualTo(200);
      assertThat(sendGet("/other").statusCode()).isEqualTo(404);

      sql.execute("DROP SEQUENCE \"a\"\"\nb\"");
      assertThat(node.readOutput().lines())
          .anyMatch(line -> line.matches(".* INFO .* dropped .*a\"\".+b\""));
    }
  }

  @Test
  void failedLoginBurstIsCountedAndRateLimitedInLog() throws Exception {
    X509Bundle certificate =
        new CertificateBuilder()
            .subject("CN=node")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    Path pem =
        TempResources.createFile(
            "node.pem", certificate.getCertificatePEM() + certificate.getPrivateKeyPEM());
    try (SeqgateNode node =
            SeqgateNode.init()
                .withFlags("--http", httpAddress, "--tls-cert", pem, "--tls-key", pem);
        SqlConnection sql = node.start().connect()) {
      sql.execute("CREATE SEQUENCE orders; CREATE USER postgres SUPERUSER PASSWORD 'right'");

      Runnable failedLogin =
          () ->
              assertThatThrownBy(() -> node.connect("password=wrong"))
                  .hasMessageContaining("28P01");
      CompletableFuture<Void> failedLogins =
          CompletableFuture.allOf(
              Stream.generate(() -> runAsync(failedLogin, Thread.ofVirtual()::start))
                  .limit(40)
                  .toArray(CompletableFuture<?>[]::new));
      for (long expected = 1; !failedLogins.isDone(); expected++) {
        assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(expected);
      }
      failedLogins.join();
      node.connect("password=right").close();

      assertThat(sendGet("/metrics").body())
          .contains("seqgate_failed_logins_total 40.0", "seqgate_logins_total 2.0")
          .contains(listAlertRuleMetrics());
      assertThat(node.readOutput().lines().filter(line -> line.contains("Failed login")))
          .hasSizeBetween(1, 39);
    }
  }

  private static String[] listAlertRuleMetrics() throws Exception {
    String rules =
        Files.readString(ProgramLocator.CHECKOUT.resolve("gateway/src/package/deploy/alerts.yaml"));
    return Pattern.compile("seqgate_\\w+")
        .matcher(rules)
        .results()
        .map(MatchResult::group)
        .toArray(String[]::new);
  }

  @Test
  void nodeWithoutQuorumIsHealthyButNotReady() throws Exception {
    String peers =
        "n1=127.0.0.1:%d,n2=127.0.0.1:%d,n3=127.0.0.1:%d"
            .formatted(
                TempResources.allocatePort(),
                TempResources.allocatePort(),
                TempResources.allocatePort());
    try (SeqgateNode node = SeqgateNode.init("--node", "n1", "--peers", peers)) {
      node.withEnvironment("SEQGATE_HTTP", httpAddress).start();

      assertThat(sendGet("/health").statusCode()).isEqualTo(200);
      assertThat(sendGet("/ready").statusCode()).isEqualTo(503);
      assertThat(sendGet("/ready").body()).startsWith("not ready: it is waiting for n2, n3");
      assertThat(sendGet("/metrics").body().lines())
          .contains("seqgate_ready 0.0", "seqgate_leader 0.0");
    }
  }
}
