package io.seqgate.store.transport;

import io.seqgate.store.api.StoreException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContext;

/**
 * The mutual TLS configuration between nodes. Any holder of a certificate that the cluster's
 * certificate authority signed is accepted as a peer.
 */
public record PeerTls(GrpcTlsConfig config, SslContext serverContext, SslContext clientContext) {
  public static final String CA_CERTIFICATE_FILE = "ca.crt";

  /** Reads {@code ca.crt}, {@code NODE.crt} and {@code NODE.key}. */
  public static PeerTls load(Path tlsDirectory, String node) {
    File caCertificate = tlsDirectory.resolve(CA_CERTIFICATE_FILE).toFile();
    File certificate = tlsDirectory.resolve(node + ".crt").toFile();
    File key = tlsDirectory.resolve(node + ".key").toFile();
    for (File file : List.of(caCertificate, certificate, key)) {
      if (!file.canRead()) {
        throw new StoreException(
            "cannot read %s for TLS between peers: create it with \"seqgate cluster certificates\""
                .formatted(file));
      }
    }
    try (InputStream in = Files.newInputStream(certificate.toPath())) {
      var chain = CertificateFactory.getInstance("X.509").generateCertificates(in);
      ((X509Certificate) chain.iterator().next()).checkValidity();
      GrpcTlsConfig config = new GrpcTlsConfig(key, certificate, caCertificate, true);
      return new PeerTls(
          config,
          GrpcUtil.buildSslContextForServer(config),
          GrpcUtil.buildSslContextForClient(config));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw new StoreException(
          ("cannot use the certificate and key of %s in %s (%s): create new ones with \"seqgate"
                  + " cluster certificates\"")
              .formatted(node, tlsDirectory, StoreException.getRootCauseMessage(e)),
          e);
    }
  }
}
