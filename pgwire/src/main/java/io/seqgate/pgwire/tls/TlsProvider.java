package io.seqgate.pgwire.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Provides TLS from a certificate file and a key file, which it reloads every second. Reloading and
 * handshake computations run on its own threads, so they do not block an event loop. Thread-safe.
 */
public final class TlsProvider implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TlsProvider.class);

  private final Path certificateFile;
  private final Path keyFile;
  private final ScheduledExecutorService executor;
  private volatile ServerCertificate certificate;
  private List<String> lastContents;
  private String lastErrorMessage = "";

  /** Loads both files. An exception's message names the file and says what is invalid. */
  public TlsProvider(Path certificateFile, Path keyFile) throws IOException {
    this.certificateFile = certificateFile;
    this.keyFile = keyFile;
    lastContents = readFiles();
    certificate = parseCertificate(lastContents);
    executor =
        Executors.newScheduledThreadPool(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
            new DefaultThreadFactory("tls", true));
    var _ = executor.scheduleWithFixedDelay(this::reload, 1, 1, TimeUnit.SECONDS);
  }

  /** Returns the certificate to present to a new connection. */
  public ServerCertificate getCertificate() {
    return certificate;
  }

  /**
   * Creates the handler for one connection. It needs no handshake timeout, because the login
   * timeout covers the handshake.
   */
  public SslHandler newHandler(ServerCertificate presentedCertificate, ByteBufAllocator allocator) {
    SslHandler handler = presentedCertificate.getSslContext().newHandler(allocator, executor);
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  /**
   * Reloads the files if they have changed. While they are invalid, the last valid pair stays in
   * use.
   */
  synchronized void reload() {
    try {
      List<String> contents = readFiles();
      if (!contents.equals(lastContents)) {
        lastContents = contents;
        certificate = parseCertificate(contents);
        lastErrorMessage = "";
        LOG.info(
            "Reloaded the certificate {}, valid until {}",
            certificateFile,
            certificate.getExpiry());
      }
    } catch (IOException e) {
      if (!lastErrorMessage.equals(e.toString())) {
        lastErrorMessage = e.toString();
        LOG.warn("Keeping the previous certificate: {}", lastErrorMessage);
      }
    }
  }

  private List<String> readFiles() throws IOException {
    return List.of(
        Files.readString(certificateFile, ISO_8859_1), Files.readString(keyFile, ISO_8859_1));
  }

  private ServerCertificate parseCertificate(List<String> contents) throws IOException {
    try {
      return new ServerCertificate(contents.get(0), contents.get(1));
    } catch (GeneralSecurityException e) {
      throw new IOException(
          "cannot use %s with %s: %s".formatted(certificateFile, keyFile, e.getMessage()), e);
    }
  }

  @Override
  public void close() {
    executor.shutdown();
  }
}
