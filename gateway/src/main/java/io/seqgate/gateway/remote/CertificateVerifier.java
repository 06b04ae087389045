package io.seqgate.gateway.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.jdbc.SslMode;
import org.postgresql.ssl.LibPQFactory;
import org.postgresql.util.PSQLException;

/**
 * Verifies a server's certificate by libpq's rules. pgjdbc's own verification has no revocation
 * lists and no system roots, and it trusts any certificate in the root file, even an expired one.
 *
 * <p>pgjdbc instantiates this class by name, and calls it after the TLS handshake and before it
 * sends the user name or a password.
 */
public final class CertificateVerifier implements HostnameVerifier {
  /** Carries the reason through pgjdbc, whose own message for a rejection has none. */
  static final class RejectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RejectedException(Exception cause) {
      super("certificate verification failed: " + cause.getMessage(), cause);
    }
  }

  /** Presents the client's certificate as pgjdbc does, and leaves verification to the verifier. */
  public static final class SocketFactory extends LibPQFactory {
    public SocketFactory(Properties properties) throws PSQLException {
      super(withoutVerification(properties));
    }

    private static Properties withoutVerification(Properties properties) {
      Properties copy = new Properties(properties);
      PGProperty.SSL_MODE.set(copy, SslMode.REQUIRE.value);
      return copy;
    }
  }

  private final TlsOptions options;

  public CertificateVerifier(Properties properties) throws SQLException {
    options = TlsOptions.readFrom(properties);
  }

  /** Makes pgjdbc require TLS and use this class. It calls a verifier only under verify-full. */
  static void install(Properties properties) {
    PGProperty.SSL_MODE.set(properties, SslMode.VERIFY_FULL.value);
    PGProperty.SSL_FACTORY.set(properties, SocketFactory.class.getName());
    PGProperty.SSL_HOSTNAME_VERIFIER.set(properties, CertificateVerifier.class.getName());
  }

  @Override
  public boolean verify(String host, SSLSession session) {
    try {
      X509Certificate[] chain =
          Stream.of(session.getPeerCertificates())
              .map(X509Certificate.class::cast)
              .toArray(X509Certificate[]::new);
      verifyChain(chain);
      if (options.mode().verifyPeerName()) {
        HostNameMatcher.requireMatch(host, chain[0]);
      }
      return true;
    } catch (GeneralSecurityException | IOException e) {
      throw new RejectedException(e);
    }
  }

  private void verifyChain(X509Certificate[] chain) throws GeneralSecurityException, IOException {
    if (!Files.exists(options.rootFile()) && options.rootDirectory() == null) {
      throw new CertificateException(
          "the root certificate file %s does not exist; set sslrootcert to a file, or to \"system\""
              .formatted(options.rootFile()));
    }
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<X509Certificate> trusted =
        factory
            .generateCertificates(
                readPemBlocks("CERTIFICATE", options.rootFile(), options.rootDirectory()))
            .stream()
            .map(X509Certificate.class::cast)
            .toList();
    // For OpenSSL a chain ends only at a self-signed certificate that is valid today. The other
    // certificates of the file can be links in it.
    Set<TrustAnchor> anchors =
        trusted.stream()
            .filter(CertificateVerifier::isValidRoot)
            .map(root -> new TrustAnchor(root, null))
            .collect(toSet());
    if (anchors.isEmpty()) {
      throw new CertificateException(
          options.rootFile() + " has no self-signed, unexpired certificate in PEM format");
    }
    List<Object> storeContent = new ArrayList<>(trusted);
    boolean hasCrl =
        storeContent.addAll(
            factory.generateCRLs(
                readPemBlocks("X509 CRL", options.crlFile(), options.crlDirectory())));
    PKIXBuilderParameters parameters = new PKIXBuilderParameters(anchors, null);
    parameters.setRevocationEnabled(hasCrl || options.crlDirectory() != null);
    parameters.addCertStore(
        CertStore.getInstance("Collection", new CollectionCertStoreParameters(storeContent)));
    TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
    managers.init(new CertPathTrustManagerParameters(parameters));
    try {
      // TLS 1.3 has no key exchange name, for which the JDK passes "UNKNOWN" too.
      ((X509TrustManager) managers.getTrustManagers()[0]).checkServerTrusted(chain, "UNKNOWN");
    } catch (CertificateException e) {
      throw new CertificateException(
          "the server's certificate \"%s\" is not trusted by %s: %s"
              .formatted(
                  chain[0].getSubjectX500Principal(),
                  options.rootFile(),
                  (e.getCause() == null ? e : e.getCause()).getMessage()),
          e);
    }
  }

  private static boolean isValidRoot(X509Certificate certificate) {
    Instant now = Instant.now();
    return certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())
        && !now.isBefore(certificate.getNotBefore().toInstant())
        && !now.isAfter(certificate.getNotAfter().toInstant());
  }

  /**
   * Returns the PEM blocks with {@code label} from {@code file} and from the files of {@code
   * directory} that {@code openssl rehash} has named. Like OpenSSL it ignores a missing file and
   * all other text, such as a byte order mark or a private key.
   */
  private static InputStream readPemBlocks(
      String label, @Nullable Path file, @Nullable Path directory) throws IOException {
    List<Path> files = new ArrayList<>(Stream.ofNullable(file).toList());
    if (directory != null && Files.isDirectory(directory)) {
      try (var hashedFiles = Files.newDirectoryStream(directory, "????????.{r,}[0-9]*")) {
        hashedFiles.forEach(files::add);
      }
    }
    Pattern block =
        Pattern.compile("(?s)-----BEGIN %1$s-----.*?-----END %1$s-----".formatted(label));
    StringBuilder blocks = new StringBuilder();
    for (Path existing : files.stream().filter(Files::exists).toList()) {
      try {
        block
            .matcher(Files.readString(existing, ISO_8859_1))
            .results()
            .forEach(match -> blocks.append(match.group()).append('\n'));
      } catch (IOException e) {
        throw new IOException("cannot read " + existing, e);
      }
    }
    return new ByteArrayInputStream(blocks.toString().getBytes(ISO_8859_1));
  }
}
