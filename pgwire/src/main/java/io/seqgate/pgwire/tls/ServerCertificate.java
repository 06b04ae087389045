package io.seqgate.pgwire.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.ongres.scram.common.util.TlsServerEndpoint;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A certificate chain and its private key, verified to match. Immutable. */
public final class ServerCertificate {
  /** The ALPN protocol name that a client must request in a direct TLS connection. */
  public static final String APPLICATION_PROTOCOL = "postgresql";

  private static final Pattern CERTIFICATE = compilePemPattern("CERTIFICATE");
  private static final Pattern PKCS8_KEY = compilePemPattern("PRIVATE KEY");

  private final SslContext context;
  private final byte[] certificateHash;
  private final Instant expiry;

  /** Parses two PEM texts. An exception's message says what is invalid. */
  ServerCertificate(String certificatePem, String keyPem)
      throws GeneralSecurityException, IOException {
    List<X509Certificate> chain = parseChain(certificatePem);
    X509Certificate leafCertificate = chain.getFirst();
    context =
        SslContextBuilder.forServer(parsePrivateKey(keyPem, leafCertificate.getPublicKey()), chain)
            .sslProvider(SslProvider.JDK)
            .sessionCacheSize(256)
            .protocols("TLSv1.3", "TLSv1.2")
            .applicationProtocolConfig(
                new ApplicationProtocolConfig(
                    Protocol.ALPN,
                    SelectorFailureBehavior.FATAL_ALERT,
                    SelectedListenerFailureBehavior.FATAL_ALERT,
                    APPLICATION_PROTOCOL))
            .build();
    certificateHash = computeBindingHash(leafCertificate);
    expiry = leafCertificate.getNotAfter().toInstant();
  }

  SslContext getSslContext() {
    return context;
  }

  /**
   * Returns the data for {@code tls-server-end-point} channel binding, which is empty if that is
   * undefined for this certificate.
   */
  public byte[] getCertificateHash() {
    return certificateHash.clone();
  }

  public Instant getExpiry() {
    return expiry;
  }

  private static Pattern compilePemPattern(String label) {
    return Pattern.compile("-----BEGIN %1$s-----([^-]*)-----END %1$s-----".formatted(label));
  }

  private static List<X509Certificate> parseChain(String pem) throws CertificateException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<X509Certificate> chain = new ArrayList<>();
    for (Matcher block = CERTIFICATE.matcher(pem); block.find(); ) {
      var encoded = new ByteArrayInputStream(block.group().getBytes(ISO_8859_1));
      chain.add((X509Certificate) factory.generateCertificate(encoded));
    }
    if (chain.isEmpty()) {
      throw new CertificateException("the certificate file has no BEGIN CERTIFICATE block");
    }
    return chain;
  }

  private static PrivateKey parsePrivateKey(String pem, PublicKey publicKey)
      throws GeneralSecurityException {
    Matcher block = PKCS8_KEY.matcher(pem);
    if (!block.find()) {
      throw new GeneralSecurityException(
          "the key file has no BEGIN PRIVATE KEY block; convert an encrypted or older key with"
              + " 'openssl pkey -in OLD -out NEW'");
    }
    try {
      var encoded = new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(block.group(1)));
      PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm()).generatePrivate(encoded);
      if (isKeyPair(key, publicKey)) {
        return key;
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new GeneralSecurityException(
          "the private key is corrupt or does not match the certificate", e);
    }
    throw new GeneralSecurityException("the private key does not match the certificate");
  }

  /**
   * Checks the key against the certificate. The JDK would detect a mismatch only in each handshake,
   * and a renewal replaces one file at a time.
   */
  private static boolean isKeyPair(PrivateKey key, PublicKey publicKey)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(publicKey);
    return signature.verify(signed);
  }

  private static byte[] computeBindingHash(X509Certificate certificate)
      throws CertificateException {
    try {
      return TlsServerEndpoint.getChannelBindingHash(certificate);
    } catch (NoSuchAlgorithmException _) {
      // RFC 5929 defines no binding for a signature without a hash of its own, such as Ed25519.
      return new byte[0];
    }
  }
}
