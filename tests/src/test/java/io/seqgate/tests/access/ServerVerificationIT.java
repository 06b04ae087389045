package io.seqgate.tests.access;

import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import io.seqgate.gateway.remote.Connector;
import io.seqgate.gateway.remote.Queries;
import io.seqgate.gateway.remote.ServerUrl;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.UnprivilegedUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that the command line trusts the same servers as psql 18. */
@Tag("interop")
class ServerVerificationIT {
  enum Outcome {
    TLS,
    PLAINTEXT,
    REFUSED
  }

  private static final String TLS_QUERY =
      "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
  private static final Path DIRECTORY = UnprivilegedUser.createDirectory("certificates");

  private static X509Bundle authority;
  private static X509Bundle serverCertificate;
  private static PostgresServer postgres;
  private static SeqgateNode seqgate;

  @BeforeAll
  static void startServers() throws Exception {
    authority = newAuthority("root").buildSelfSigned();
    serverCertificate = newServer().buildIssuedBy(authority);
    String rootPem = authority.getCertificatePEM();
    String otherPem = newAuthority("other").buildSelfSigned().getCertificatePEM();
    writeFile("root.crt", rootPem);
    writeFile("other.crt", otherPem);
    writeFile("windows.crt", "\uFEFF" + (rootPem + "\n" + otherPem).replaceAll("\r?\n", "\r\n"));
    writeFile("with-key.crt", authority.getPrivateKeyPEM() + rootPem);
    writeFile("empty.crt", "");
    writeFile("trusting/.postgresql/root.crt", rootPem);
    writeFile("distrusting/.postgresql/root.crt", otherPem);
    writeFile("hashed/root.pem", rootPem);
    writeFile("revoking/.postgresql/root.crt", rootPem);
    writeFile("root.key", authority.getPrivateKeyPEM());
    writeFile("server.crt", serverCertificate.getCertificatePEM());
    writeFile("server.key", serverCertificate.getPrivateKeyPEM());
    writeFile("index", "");
    writeFile(
        "ca.cnf",
        "[ca]\ndefault_ca=d\n[d]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=1\n");
    Command.of(
            "sh",
            "-ec",
            """
            ca() { openssl ca -config ca.cnf -cert root.crt -keyfile root.key "$@"; }
            ca -gencrl -out empty.crl
            ca -revoke server.crt
            ca -gencrl -out hashed/revoked.crl
            cp hashed/revoked.crl revoking/.postgresql/root.crl
            openssl rehash hashed
            """)
        .withWorkingDirectory(DIRECTORY)
        .runAndGetOutput();
    Path rules =
        writeFile(
            "pg_hba.conf",
            """
            host all with_password 127.0.0.1/32 password
            host all with_md5 127.0.0.1/32 md5
            hostssl all with_certificate 127.0.0.1/32 cert
            hostnossl all tls_only 127.0.0.1/32 reject
            host all all 127.0.0.1/32 trust
            """);
    postgres =
        PostgresServer.start(
            ProgramLocator.findPostgresBinDirectory(18),
            "fsync=off",
            "hba_file=" + rules,
            "ssl_ca_file=" + DIRECTORY.resolve("root.crt"));
    postgres.execute(
        "CREATE USER tls_only; CREATE USER with_certificate; SET password_encryption = md5; CREATE"
            + " USER with_password PASSWORD 'secret'; CREATE USER with_md5 PASSWORD 'secret'");
    seqgate =
        SeqgateNode.init()
            .withFlags(
                "--tls-cert", DIRECTORY.resolve("server.crt"),
                "--tls-key", DIRECTORY.resolve("server.key"))
            .start();
  }

  @AfterAll
  static void stopServers() {
    seqgate.close();
    postgres.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"disable", "allow", "prefer", "require", "verify-ca", "verify-full", "REQUIRE"})
  void everyModeAndRootFileGivesSameOutcomeAsPsql(String mode) throws IOException {
    presentCertificate(serverCertificate);
    for (String user : List.of("postgres", "tls_only")) {
      for (String root : List.of("root", "other", "missing", "empty", "windows", "with-key")) {
        compareWithPsql(user + "@127.0.0.1", "sslmode=" + mode + "&sslrootcert=$/" + root + ".crt");
      }
      compareWithPsql(user + "@127.0.0.1", "sslmode=" + mode + "&sslrootcert=system");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sslcrl=$/empty.crl, TLS",
    "sslcrl=$/missing.crl, TLS",
    "sslcrl=$/hashed/revoked.crl, REFUSED",
    "sslcrldir=$/hashed, REFUSED"
  })
  void revocationListGivesSameOutcomeAsPsql(String parameter, Outcome expected) throws IOException {
    presentCertificate(serverCertificate);

    assertThat(
            compareWithPsql(
                "postgres@127.0.0.1", "sslmode=require&sslrootcert=$/root.crt&" + parameter))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, other,     ,          127.0.0.1, TLS",
    "127.0.0.1, 127.0.0.1, ,          127.0.0.2, REFUSED",
    "127.0.0.1, 127.0.0.1, other,     ,          TLS",
    "127.0.0.1, *.0.0.1,   ,          ,          TLS",
    "127.0.0.1, *.0.1,     ,          ,          REFUSED",
    "localhost, other,     LOCALHOST, ,          TLS",
    "localhost, localhost, other,     ,          REFUSED",
    "localhost, localhost, ,          127.0.0.2, TLS",
    "localhost, other,     ,          127.0.0.1, REFUSED"
  })
  void hostNameGivesSameOutcomeAsPsql(
      String host, String commonName, String dnsName, String address, Outcome expected)
      throws Exception {
    CertificateBuilder builder = new CertificateBuilder().subject("CN=" + commonName);
    Stream.ofNullable(dnsName).forEach(builder::addSanDnsName);
    Stream.ofNullable(address).forEach(builder::addSanIpAddress);
    presentCertificate(builder.buildIssuedBy(authority));

    assertThat(compareWithPsql("postgres@" + host, "sslmode=verify-full&sslrootcert=$/root.crt"))
        .isEqualTo(expected);
    assertThat(compareWithPsql("postgres@" + host, "sslmode=verify-ca&sslrootcert=$/root.crt"))
        .isEqualTo(Outcome.TLS);
  }

  @Test
  void chainMustEndAtValidSelfSignedRoot() throws Exception {
    X509Bundle intermediate = newAuthority("intermediate").buildIssuedBy(authority);
    X509Bundle indirect = newServer().buildIssuedBy(intermediate);
    X509Bundle selfSigned = newServer().setIsCertificateAuthority(true).buildSelfSigned();
    CertificateBuilder expired =
        newServer().notBefore(Instant.now().minus(2, DAYS)).notAfter(Instant.now().minus(1, DAYS));
    X509Bundle expiredSelfSigned = expired.copy().setIsCertificateAuthority(true).buildSelfSigned();
    X509Bundle clientOnly = newServer().addExtendedKeyUsageClientAuth().buildIssuedBy(authority);

    assertThat(compareTrust(indirect, authority, intermediate)).isEqualTo(Outcome.TLS);
    assertThat(compareTrust(indirect, intermediate)).isEqualTo(Outcome.REFUSED);
    assertThat(compareTrust(selfSigned, selfSigned)).isEqualTo(Outcome.TLS);
    assertThat(compareTrust(serverCertificate, serverCertificate)).isEqualTo(Outcome.REFUSED);
    assertThat(compareTrust(expiredSelfSigned, expiredSelfSigned)).isEqualTo(Outcome.REFUSED);
    assertThat(compareTrust(expired.buildIssuedBy(authority), authority))
        .isEqualTo(Outcome.REFUSED);
    assertThat(compareTrust(clientOnly, authority)).isEqualTo(Outcome.REFUSED);
  }

  @Test
  void clientCertificateIsPresentedToVerifiedServer() throws Exception {
    presentCertificate(serverCertificate);
    X509Bundle client =
        new CertificateBuilder().rsa2048().subject("CN=with_certificate").buildIssuedBy(authority);
    writeFile("client.crt", client.getCertificatePEM());
    writeFile("client.pem", client.getPrivateKeyPEM());

    assertThat(
            compareWithPsql(
                "with_certificate@127.0.0.1",
                "sslmode=verify-full&sslrootcert=$/root.crt&sslcert=$/client.crt&sslkey=$/client.pem"))
        .isEqualTo(Outcome.TLS);
  }

  @ParameterizedTest
  @CsvSource({
    "trusting,    sslmode=verify-full,                    PGAPPNAME,     unused,      true",
    "distrusting, sslmode=require,                        PGAPPNAME,     unused,      false",
    "revoking,    sslmode=require,                        PGAPPNAME,     unused,      false",
    "trusting,    sslmode=require,                        PGSSLROOTCERT, $/other.crt, false",
    "distrusting, sslmode=require&sslrootcert=$/root.crt, PGSSLROOTCERT, $/other.crt, true",
    "trusting,    connect_timeout=60,                     PGSSLROOTCERT, system,      false",
    "distrusting, sslrootcert=system,                     SSL_CERT_FILE, $/root.crt,  true",
    "distrusting, sslrootcert=system,                     SSL_CERT_DIR,  $/hashed,    true"
  })
  void statusFindsSameRootsAsPsql(
      String home, String parameters, String variable, String value, boolean connects) {
    String url = seqgate.getUrl() + "?" + expandPaths(parameters);
    Map<String, String> environment =
        Map.of("HOME", DIRECTORY.resolve(home).toString(), variable, expandPaths(value));

    for (Command client :
        List.of(
            seqgate.newPsqlCommand("-c", "", url),
            SeqgateNode.newCommand("status", "--url", url))) {
      ProcessResult result = client.withEnvironment(environment).run();
      assertThat(result.exitCode() == 0).as("%s", result).isEqualTo(connects);
    }
  }

  @Test
  void everyCommandRefusesUntrustedServer() throws IOException {
    presentCertificate(serverCertificate);
    String distrust = expandPaths("?sslmode=require&sslrootcert=$/other.crt");
    String url = seqgate.getUrl() + distrust;

    assertThat(
            List.of(
                SeqgateNode.newCommand("backup", "-", "--url", url),
                SeqgateNode.newCommand("cluster", "status", "--url", url),
                newImportCommand(postgres.getUrl(), url),
                newImportCommand(postgres.getUrl() + distrust, seqgate.getUrl())))
        .map(Command::run)
        .allSatisfy(result -> {
          assertThat(result.exitCode()).isOne();
          assertThat(result.stderr()).contains("\"CN=server\" is not trusted by", "other.crt");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"with_password", "with_md5"})
  void weakPasswordMethodIsAcceptedOnlyFromImportSource(String user) {
    String url = "postgresql://" + user + ":secret@" + postgres.getAddress() + "/postgres";

    assertThat(SeqgateNode.newCommand("status", "--url", url).run().stderr())
        .contains("other than SCRAM-SHA-256", "the password was not sent");
    newImportCommand(url, seqgate.getUrl()).runAndGetOutput();
  }

  private static Command newImportCommand(String sourceUrl, String targetUrl) {
    return SeqgateNode.newCommand("import", "--from", sourceUrl, "--url", targetUrl);
  }

  private static Outcome compareTrust(X509Bundle presented, X509Bundle... roots)
      throws IOException {
    presentCertificate(presented);
    writeFile(
        "roots.crt", String.join("", Stream.of(roots).map(X509Bundle::getCertificatePEM).toList()));
    return compareWithPsql("postgres@127.0.0.1", "sslmode=require&sslrootcert=$/roots.crt");
  }

  /**
   * Connects to PostgreSQL as the commands do, asserts that psql agrees, and returns the outcome.
   */
  private static Outcome compareWithPsql(String userAndHost, String parameters) {
    String url =
        "postgresql://%s:%d/postgres?%s"
            .formatted(userAndHost, postgres.getPort(), expandPaths(parameters));
    ProcessResult psql = postgres.newPsqlCommand("-Atc", TLS_QUERY, url).run();
    Outcome expected = psql.exitCode() == 0 ? toOutcome(psql.stdout().strip()) : Outcome.REFUSED;
    try (Connection connection = Connector.connectToPostgres(ServerUrl.parse(url, 0))) {
      assertThat(
              toOutcome(
                  Queries.queryList(connection, TLS_QUERY, row -> row.getString(1)).getFirst()))
          .as("%s", psql)
          .isEqualTo(expected);
    } catch (SQLException e) {
      assertThat(Outcome.REFUSED).as("%s, but %s", e, psql).isEqualTo(expected);
    }
    return expected;
  }

  private static Outcome toOutcome(String sslColumn) {
    return sslColumn.equals("t") ? Outcome.TLS : Outcome.PLAINTEXT;
  }

  /** Makes PostgreSQL present {@code certificate} to new connections. */
  private static void presentCertificate(X509Bundle certificate) throws IOException {
    Path file =
        writeFile(
            "presented-" + certificate.getCertificate().getSerialNumber(),
            certificate.getCertificatePEM() + certificate.getPrivateKeyPEM());
    postgres.execute("ALTER SYSTEM SET ssl_cert_file = '" + file + "'");
    postgres.execute("ALTER SYSTEM SET ssl_key_file = '" + file + "'");
    postgres.execute("ALTER SYSTEM SET ssl = on");
    postgres.execute("SELECT pg_reload_conf()");
    Poller.waitUntil(
        "PostgreSQL has loaded the certificate",
        () -> {
          try (SqlConnection sql = postgres.connect("sslmode=disable")) {
            return sql.queryString("SHOW ssl_key_file").equals(file.toString());
          }
        });
  }

  private static CertificateBuilder newAuthority(String name) {
    return new CertificateBuilder().subject("CN=" + name).setIsCertificateAuthority(true);
  }

  private static CertificateBuilder newServer() {
    return new CertificateBuilder().subject("CN=server").addSanIpAddress("127.0.0.1");
  }

  private static String expandPaths(String text) {
    return text.replace("$", DIRECTORY.toString());
  }

  /** Writes a file with the owner and mode that PostgreSQL requires of a private key. */
  private static Path writeFile(String name, String text) throws IOException {
    Path file = DIRECTORY.resolve(name);
    Files.createDirectories(file.getParent());
    Files.setPosixFilePermissions(
        Files.writeString(file, text), PosixFilePermissions.fromString("rw-------"));
    return UnprivilegedUser.changeOwner(file);
  }
}
