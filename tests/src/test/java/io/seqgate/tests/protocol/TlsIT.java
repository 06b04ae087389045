package io.seqgate.tests.protocol;

import static io.seqgate.tests.protocol.RawClient.SSL_REQUEST;
import static io.seqgate.tests.protocol.RawClient.VERSION_3_0;
import static io.seqgate.tests.protocol.RawClient.encodeStartup;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.LongStream;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests a node that listens on a non-loopback address, and therefore requires TLS and a password.
 */
class TlsIT {
  private static final Path DIRECTORY = TempResources.createDirectory("tls");
  private static final Path ROOT_CERTIFICATE = DIRECTORY.resolve("root.crt");
  private static final Path CERTIFICATE = DIRECTORY.resolve("server.crt");
  private static final Path KEY = DIRECTORY.resolve("server.key");

  private static X509Bundle certificateAuthority;
  private static SeqgateNode server;
  private static ProcessResult startWithoutLoginRole;

  @BeforeAll
  static void startNodeWithTls() throws Exception {
    certificateAuthority =
        new CertificateBuilder()
            .subject("CN=root")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    Files.writeString(ROOT_CERTIFICATE, certificateAuthority.getCertificatePEM());
    issueCertificate("first");
    server = SeqgateNode.init().withFlags("--tls-cert", CERTIFICATE, "--tls-key", KEY);
    startWithoutLoginRole = server.withListenHost("0.0.0.0").launch().awaitExit();

    server.withListenHost("127.0.0.1").start();
    server.execute("CREATE ROLE admin SUPERUSER LOGIN PASSWORD 'right'");
    server.stop();
    server.withListenHost("0.0.0.0").launch().awaitPort("127.0.0.1", server.getPort());
    server.withListenHost("127.0.0.1");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private static void issueCertificate(String name) throws Exception {
    X509Bundle issued =
        new CertificateBuilder()
            .subject("CN=" + name)
            .addSanIpAddress("127.0.0.1")
            .buildIssuedBy(certificateAuthority);
    Files.writeString(CERTIFICATE, issued.getCertificatePEM());
    Files.writeString(KEY, issued.getPrivateKeyPEM());
  }

  private static SqlConnection connect(String extraParameters) {
    String verifyParameters =
        "sslmode=verify-full&channelBinding=require&sslrootcert=" + ROOT_CERTIFICATE;
    return server.connect(verifyParameters, "user=admin", "password=right", extraParameters);
  }

  private static SqlConnection.Failure catchConnectFailure(String parameters) {
    return catchThrowableOfType(SqlConnection.Failure.class, () -> connect(parameters).close());
  }

  private static SSLSocket openDirectTlsSocket(String... protocols) throws IOException {
    var context =
        (JdkSslContext)
            SslContextBuilder.forClient().trustManager(ROOT_CERTIFICATE.toFile()).build();
    var socket =
        (SSLSocket)
            context.context().getSocketFactory().createSocket(server.getHost(), server.getPort());
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setApplicationProtocols(protocols);
    socket.setSSLParameters(parameters);
    return socket;
  }

  @Test
  void startWithoutLoginRoleFails() {
    assertThat(startWithoutLoginRole.exitCode()).isOne();
    assertThat(startWithoutLoginRole.stderr()).contains("needs a login role", "CREATE ROLE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "direct"})
  void pgjdbcVerifiesServerAndUsesChannelBinding(String negotiation) {
    try (SqlConnection sql = connect("sslNegotiation=" + negotiation)) {
      sql.execute("CREATE SEQUENCE by_" + negotiation);

      assertThat(
              sql.queryLongs(
                  "SELECT nextval(?) FROM generate_series(1, 50000)", "by_" + negotiation))
          .isEqualTo(LongStream.rangeClosed(1, 50_000).boxed().toList());
    }
  }

  @Tag("interop")
  @ParameterizedTest
  @ValueSource(strings = {"postgres", "direct"})
  void psqlVerifiesServerAndUsesChannelBinding(String negotiation) {
    Command psql =
        createPsqlCommand("-At", "-c", "SELECT current_user")
            .withEnvironment("PGSSLNEGOTIATION", negotiation);

    assertThat(psql.runAndGetOutput()).isEqualTo("admin\n");
  }

  private static Command createPsqlCommand(Object... arguments) {
    return server
        .newPsqlCommand(arguments)
        .withEnvironment("PGUSER", "admin")
        .withEnvironment("PGPASSWORD", "right")
        .withEnvironment("PGSSLMODE", "verify-full")
        .withEnvironment("PGSSLROOTCERT", ROOT_CERTIFICATE)
        .withEnvironment("PGCHANNELBINDING", "require")
        .withEnvironment("PGMAXPROTOCOLVERSION", "latest");
  }

  @Tag("interop")
  @Test
  void psqlSetsPasswordBySendingVerifier() {
    // Without a controlling terminal, psql reads the password from standard input.
    createPsqlCommand("-c", "CREATE ROLE clerk LOGIN", "-c", "\\password clerk")
        .withWrapper(List.of("setsid", "--wait"))
        .withInput("typed\ntyped\n")
        .runAndGetOutput();

    try (SqlConnection clerk = connect("user=clerk&password=typed")) {
      assertThat(clerk.queryString("SELECT current_user")).isEqualTo("clerk");
    }
  }

  @Test
  void ordinaryRoleIsLimitedByGrantsAndConnectionLimit() {
    try (SqlConnection admin = connect("")) {
      admin.execute("CREATE ROLE app LOGIN PASSWORD 'app' CONNECTION LIMIT 1");
      admin.execute("CREATE SEQUENCE granted; GRANT USAGE ON SEQUENCE granted TO app");
      try (SqlConnection app = connect("user=app&password=app")) {
        assertThat(app.queryLong("SELECT nextval('granted')")).isEqualTo(1);
        assertThat(catchConnectFailure("user=app&password=app").getSqlState()).isEqualTo("53300");

        admin.execute("REVOKE USAGE ON SEQUENCE granted FROM app");
        assertThat(app.expectFailure("SELECT nextval('granted')").getSqlState()).isEqualTo("42501");
      }
    }
  }

  @Test
  void backupOverTlsSucceeds() {
    Path file = DIRECTORY.resolve("backup.jsonl");
    String url =
        "postgresql://admin@"
            + server.getAddress()
            + "/seqgate?sslmode=verify-full&channel_binding=require&sslrootcert="
            + ROOT_CERTIFICATE;

    SeqgateNode.newCommand("backup", "--url", url, file)
        .withEnvironment("PGPASSWORD", "right")
        .runAndGetOutput();

    assertThat(file).content().contains("admin", "SCRAM-SHA-256$").doesNotContain("right");
  }

  @Test
  void wrongPasswordAndUnknownRoleFailIdenticallyWithoutLoggingPassword() {
    SqlConnection.Failure wrongPassword = catchConnectFailure("password=guessed");
    SqlConnection.Failure missingRole = catchConnectFailure("user=nobody");

    assertThat(wrongPassword.getSqlState()).isEqualTo("28P01").isEqualTo(missingRole.getSqlState());
    assertThat(missingRole.getMessage())
        .isEqualTo(wrongPassword.getMessage().replace("admin", "nobody"));
    assertThat(server.readOutput()).contains("Failed login").doesNotContain("guessed", "right");
  }

  @Test
  void clientWithoutTlsIsRejectedBeforeAuthentication() throws IOException {
    try (RawClient client = RawClient.connect(server)) {
      assertThat(client.sendAndReceive(encodeStartup(server, VERSION_3_0)))
          .isEqualTo("E(FATAL 28000) closed");
    }
  }

  @Test
  void plaintextPipelinedAfterSslRequestIsRejected() throws IOException {
    try (RawClient client = RawClient.connect(server)) {
      assertThat(client.sendAndReceive(SSL_REQUEST, encodeStartup(server, VERSION_3_0)))
          .isEqualTo("E(FATAL 08P01) closed");
    }
  }

  @Test
  void directTlsRequiresAlpn() throws IOException {
    try (RawClient withAlpn = new RawClient(openDirectTlsSocket("postgresql"));
        RawClient withoutAlpn = new RawClient(openDirectTlsSocket())) {
      assertThat(withAlpn.sendMessages(encodeStartup(server, VERSION_3_0)).readMessage())
          .isEqualTo("R(10 SCRAM-SHA-256-PLUS SCRAM-SHA-256)");
      assertThat(withoutAlpn.sendAndReceive(encodeStartup(server, VERSION_3_0)))
          .isEqualTo("E(FATAL 08P01) closed");
    }
  }

  @Test
  void cancelRequestOverTlsCancelsQuery() throws Exception {
    try (SqlConnection sql = connect("");
        Statement statement = sql.getConnection().createStatement()) {
      statement.setQueryTimeout(1);

      assertThat(
              catchThrowableOfType(
                      SQLException.class, () -> statement.execute("SELECT pg_sleep(60)"))
                  .getSQLState())
          .isEqualTo("57014");
    }
  }

  @Test
  void renewedCertificateIsLoadedWithoutRestart() throws Exception {
    try (SqlConnection existingSession = connect("")) {
      issueCertificate("renewed");
      Poller.waitUntil(
          "the server presents the renewed certificate",
          () -> {
            try (SSLSocket socket = openDirectTlsSocket("postgresql")) {
              return socket.getSession().getPeerPrincipal().getName().equals("CN=renewed");
            }
          });

      try (SqlConnection newSession = connect("")) {
        assertThat(newSession.queryLong("SELECT 1") + existingSession.queryLong("SELECT 1"))
            .isEqualTo(2);
      }
    }
  }
}
