package io.seqgate.pgwire.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsProviderTest {
  private Path certificate;
  private Path key;
  private X509Bundle first;

  @BeforeEach
  void writeFirstPair(@TempDir Path directory) throws Exception {
    first = newPair();
    certificate = Files.writeString(directory.resolve("crt"), first.getCertificatePathPEM());
    key = Files.writeString(directory.resolve("key"), first.getPrivateKeyPEM());
  }

  @Test
  void renewalTakesEffectOnlyWhenBothFilesMatch() throws Exception {
    try (TlsProvider tls = new TlsProvider(certificate, key)) {
      ServerCertificate before = tls.getCertificate();
      X509Bundle renewed = newPair();

      Files.writeString(certificate, renewed.getCertificatePathPEM());
      tls.reload();
      Files.delete(key);
      tls.reload();
      assertThat(tls.getCertificate()).isSameAs(before);

      Files.writeString(key, renewed.getPrivateKeyPEM());
      tls.reload();
      assertThat(tls.getCertificate().getCertificateHash())
          .isNotEqualTo(before.getCertificateHash());
    }
  }

  @Test
  void combinedFileWithBomAndCrlfIsAccepted() throws Exception {
    String both = "\uFEFF" + first.getPrivateKeyPEM() + "\n\n" + first.getCertificatePathPEM();
    Files.writeString(certificate, both.replaceAll("\r?\n", "\r\n"));

    try (TlsProvider tls = new TlsProvider(certificate, certificate)) {
      assertThat(tls.getCertificate().getExpiry())
          .isEqualTo(first.getCertificate().getNotAfter().toInstant());
    }
  }

  @Test
  void invalidFilesErrorNamesFileAndCause() throws Exception {
    assertThatThrownBy(() -> new TlsProvider(key, key))
        .hasMessageContaining("no BEGIN CERTIFICATE");
    assertThatThrownBy(() -> new TlsProvider(certificate, certificate))
        .hasMessageContaining("openssl pkey");

    Files.writeString(key, newPair().getPrivateKeyPEM());
    assertThatThrownBy(() -> new TlsProvider(certificate, key))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(key.toString(), "does not match the certificate");
  }

  private static X509Bundle newPair() throws Exception {
    return new CertificateBuilder()
        .subject("CN=localhost")
        .setIsCertificateAuthority(true)
        .buildSelfSigned();
  }
}
