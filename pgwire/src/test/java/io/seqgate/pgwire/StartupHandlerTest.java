package io.seqgate.pgwire;

import static io.seqgate.pgwire.TestClient.VERSION_3_0;
import static io.seqgate.pgwire.TestClient.encodeInt32;
import static io.seqgate.pgwire.TestClient.encodeMessage;
import static io.seqgate.pgwire.TestClient.encodePacket;
import static io.seqgate.pgwire.TestClient.encodeQuery;
import static io.seqgate.pgwire.TestClient.encodeStartup;
import static java.util.Map.entry;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.Credential;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StartupHandlerTest {
  private static final int CANCEL_REQUEST = 80877102;
  private static final String SSL_REQUEST = encodePacket(80877103, "");
  private static final String GSS_REQUEST = encodePacket(80877104, "");
  private static final String STARTUP = encodeStartup(VERSION_3_0, "user", "u");

  private final ConnectionRegistry connections =
      new ConnectionRegistry(new ProtocolLimits(2, 1 << 20, Duration.ofSeconds(30), 1 << 20));
  private final FakeBackend backend = new FakeBackend();
  private final TestClient client = connect();

  private TestClient connect() {
    return new TestClient(connections, backend);
  }

  @Test
  void startupSucceedsAfterEncryptionIsDeclined() {
    assertThat(client.send(GSS_REQUEST).readBytes()).isEqualTo("N");
    assertThat(client.send(SSL_REQUEST).readBytes()).isEqualTo("N");
    assertThat(client.send(STARTUP).readResponseTypes()).isEqualTo("R K Z");
    assertThat(backend.client.database()).isEqualTo("u");
  }

  @Test
  void newerClientReceivesNegotiatedVersionAndUnknownExtensions() {
    var messages = client.send(encodeStartup(0x30009, "user", "u", "_pq_.x", "1")).readMessages();

    assertThat(messages.getFirst())
        .isEqualTo("v" + encodeInt32(0x30002) + encodeInt32(1) + "_pq_.x\0");
    assertThat(messages.get(2)).startsWith("K").hasSize(1 + 4 + 32);
    assertThat(backend.client.settings()).isEmpty();
  }

  @Test
  void startupParametersOverrideOptions() {
    String options = "-c a=1 -cb=two\\ words  --c-d=3\\\\ -c e=lost";
    client.send(encodeStartup(VERSION_3_0, "e", "5", "user", "u", "options", options));

    assertThat(backend.client.settings())
        .containsExactly(
            entry("a", "1"), entry("b", "two words"), entry("c_d", "3\\"), entry("e", "5"));
  }

  static Stream<Arguments> listInvalidStartups() {
    return Stream.of(
        Arguments.of(encodeStartup(0x40000, "user", "u"), "FATAL:0A000"),
        Arguments.of(encodeStartup(VERSION_3_0, "database", "d"), "FATAL:28000"),
        Arguments.of(encodeStartup(VERSION_3_0, "user", "u", "options", "-c a"), "FATAL:42601"),
        Arguments.of(encodeStartup(VERSION_3_0, "user", "u", "replication", "true"), "FATAL:0A000"),
        Arguments.of(
            encodeStartup(VERSION_3_0, "user", "u", "database", "missing"), "R FATAL:3D000"),
        Arguments.of(encodePacket(VERSION_3_0, "user\0u"), "FATAL:08P01"),
        Arguments.of(encodeInt32(10_001), "FATAL:08P01"),
        Arguments.of(encodeInt32(4), "FATAL:08P01"),
        Arguments.of("GET / HTTP/1.1\r\n\r\n", "FATAL:08P01"),
        Arguments.of(SSL_REQUEST + STARTUP, "FATAL:08P01"),
        Arguments.of("\026\003\001", ""));
  }

  @ParameterizedTest
  @MethodSource("listInvalidStartups")
  void invalidStartupClosesConnection(String bytes, String expectedResponses) {
    assertThat(client.send(bytes).readResponseTypes()).isEqualTo(expectedResponses);
    assertThat(client.channel.isOpen()).isFalse();
    assertThat(connections.getStatistics().connectionCount()).isZero();
  }

  @Test
  void querySentDuringLoginIsProcessedAfterLogin() {
    backend.credential = new CompletableFuture<>();
    assertThat(client.send(STARTUP, encodeQuery("early")).readResponseTypes()).isEmpty();

    backend.credential.complete(new Credential.Trust());

    assertThat(client.readResponseTypes()).isEqualTo("R K Z Z");
  }

  @Test
  void failedCredentialLookupRejectsLogin() {
    backend.credential = new CompletableFuture<>();
    client.send(STARTUP);
    backend.credential.completeExceptionally(new ClientErrorException("57P03", "no quorum"));

    assertThat(client.readResponseTypes()).isEqualTo("FATAL:57P03");
  }

  @Test
  void loginTimeoutAppliesOnlyBeforeLogin() {
    TestClient loggedInClient = connect().logIn();
    client.channel.advanceTimeBy(31, TimeUnit.SECONDS);
    loggedInClient.channel.advanceTimeBy(31, TimeUnit.SECONDS);

    assertThat(client.readResponseTypes()).isEqualTo("FATAL:57014");
    assertThat(loggedInClient.send(encodeQuery("x")).readResponseTypes()).isEqualTo("Z");
  }

  @Test
  void connectionLimitRejectsLoginsUntilClientDisconnects() {
    client.logIn();
    connect().logIn();
    assertThat(connect().send(STARTUP).readResponseTypes()).isEqualTo("FATAL:53300");

    client.send(encodeMessage('X', ""));

    assertThat(connect().send(STARTUP).readResponseTypes()).isEqualTo("R K Z");
    assertThat(connections.getStatistics()).isEqualTo(new WireServer.Statistics(2, 3, 1, 0, 8192));
  }

  @Test
  void socketLimitRejectsUnauthenticatedConnections() {
    for (int i = 1; i < 2 + ProtocolLimits.EXTRA_SOCKETS; i++) {
      assertThat(connect().channel.isOpen()).isTrue();
    }
    assertThat(connect().readResponseTypes()).isEqualTo("FATAL:53300");
  }

  @Test
  void cancelRequiresCorrectKeyAndPendingRequest() {
    String key = client.send(STARTUP).readMessages().get(1).substring(1);
    connect().send(encodePacket(CANCEL_REQUEST, key));
    client.channel.runPendingTasks();
    client.send(encodeQuery("wait"));
    connect().send(encodePacket(CANCEL_REQUEST, key + "x"));
    assertThat(client.readResponseTypes()).isEmpty();

    TestClient cancelClient = connect().send(encodePacket(CANCEL_REQUEST, key));

    assertThat(client.readResponseTypes()).isEqualTo("ERROR:57014 Z");
    assertThat(cancelClient.readBytes()).isEmpty();
    assertThat(cancelClient.channel.isOpen()).isFalse();
  }

  @Test
  void unknownRoleIsIndistinguishableFromWrongPassword() {
    backend.credential = completedFuture(new Credential.Unknown("secret"));
    String challenge = requestChallenge(client, "u");
    String nonce = challenge.substring(0, challenge.indexOf(','));
    String salt = challenge.substring(nonce.length());

    assertThat(requestChallenge(connect(), "u")).endsWith(salt).doesNotContain(nonce);
    assertThat(requestChallenge(connect(), "v")).endsWith(",i=4096").doesNotContain(salt);
    client.send(encodeMessage('p', "c=biws," + nonce + ",p=" + "A".repeat(43) + "="));
    assertThat(client.readResponseTypes()).isEqualTo("FATAL:28P01");
    assertThat(connections.getStatistics().failedLoginCount()).isOne();
  }

  @Test
  void authenticationAcceptsOnlyShortSaslResponses() {
    backend.credential = completedFuture(new Credential.Unknown("secret"));

    assertThat(client.send(STARTUP, encodeQuery("x")).readResponseTypes())
        .isEqualTo("R FATAL:08P01");
    assertThat(connect().send(STARTUP, "p", encodeInt32(20_000)).readResponseTypes())
        .isEqualTo("R FATAL:08P01");
    assertThat(backend.requests).isEmpty();
  }

  private static String requestChallenge(TestClient scramClient, String user) {
    String first = "n,,n=,r=abc";
    scramClient.send(encodeStartup(VERSION_3_0, "user", user));
    scramClient.send(encodeMessage('p', "SCRAM-SHA-256\0" + encodeInt32(first.length()) + first));
    return scramClient.readMessages().get(1).substring(5);
  }
}
