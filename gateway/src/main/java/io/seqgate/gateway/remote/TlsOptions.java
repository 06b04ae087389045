package io.seqgate.gateway.remote;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.SslMode;

/**
 * The TLS parameters of a connection, with libpq's defaults.
 *
 * @param rootFile the file of trusted certificates, which need not exist
 * @param rootDirectory more trusted certificates; only {@code sslrootcert=system} has them
 */
record TlsOptions(
    SslMode mode,
    Path rootFile,
    @Nullable Path rootDirectory,
    @Nullable Path crlFile,
    @Nullable Path crlDirectory) {
  private static final String SYSTEM = "system";
  private static final List<String> PARAMETERS =
      List.of("sslmode", "sslnegotiation", "sslrootcert", "sslcrl", "sslcrldir");

  /** Prefixes the parameters among pgjdbc's properties, some of which have the same names. */
  private static final String PROPERTY_PREFIX = "libpq.";

  /** OpenSSL's default file on Debian and Alpine, on Red Hat, on SUSE, and on macOS and BSD. */
  private static final List<String> SYSTEM_ROOT_FILES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  /** Copies the TLS parameters among libpq's {@code parameters} for {@link #readFrom}. */
  static void copyParameters(Map<String, String> parameters, Properties properties) {
    PARAMETERS.stream()
        .filter(parameters::containsKey)
        .forEach(name -> properties.setProperty(PROPERTY_PREFIX + name, parameters.get(name)));
  }

  /** Reads the parameters, and rejects the values and combinations that libpq rejects. */
  static TlsOptions readFrom(Properties properties) throws SQLException {
    String root = properties.getProperty(PROPERTY_PREFIX + "sslrootcert");
    boolean isSystem = SYSTEM.equals(root);
    SslMode mode =
        parseMode(
            properties.getProperty(
                PROPERTY_PREFIX + "sslmode", isSystem ? "verify-full" : "prefer"));
    if (isSystem && mode != SslMode.VERIFY_FULL) {
      throw newWeakModeError(mode, "sslrootcert=system");
    }
    if ("direct".equals(properties.getProperty(PROPERTY_PREFIX + "sslnegotiation"))
        && !mode.requireEncryption()) {
      throw newWeakModeError(mode, "sslnegotiation=direct");
    }
    Path home =
        requireNonNullElse(toPath(System.getenv("HOME")), Path.of(System.getProperty("user.home")));
    Path crlFile = toPath(properties.getProperty(PROPERTY_PREFIX + "sslcrl"));
    Path crlDirectory = toPath(properties.getProperty(PROPERTY_PREFIX + "sslcrldir"));
    return new TlsOptions(
        mode,
        isSystem
            ? findSystemRootFile()
            : requireNonNullElse(toPath(root), home.resolve(".postgresql/root.crt")),
        isSystem ? toPath(System.getenv("SSL_CERT_DIR")) : null,
        crlFile == null && crlDirectory == null ? home.resolve(".postgresql/root.crl") : crlFile,
        crlDirectory);
  }

  /** In libpq the existence of the root file enables verification in every mode that uses TLS. */
  boolean verifiesCertificate() {
    return mode.verifyCertificate() || (mode != SslMode.DISABLE && Files.exists(rootFile));
  }

  private static SslMode parseMode(String text) throws SQLException {
    return Stream.of(SslMode.values())
        .filter(mode -> mode.value.equals(text))
        .findAny()
        .orElseThrow(() ->
            new SQLException(
                "invalid sslmode \"%s\"; use one of %s"
                    .formatted(
                        text, Stream.of(SslMode.values()).map(mode -> mode.value).toList())));
  }

  private static SQLException newWeakModeError(SslMode mode, String parameter) {
    return new SQLException(
        "weak sslmode \"%s\" may not be used with %s; use verify-full"
            .formatted(mode.value, parameter));
  }

  private static Path findSystemRootFile() {
    return requireNonNullElse(
        toPath(System.getenv("SSL_CERT_FILE")),
        SYSTEM_ROOT_FILES.stream()
            .map(Path::of)
            .filter(Files::exists)
            .findFirst()
            .orElse(Path.of(SYSTEM_ROOT_FILES.getFirst())));
  }

  private static @Nullable Path toPath(@Nullable String text) {
    return text == null || text.isEmpty() ? null : Path.of(text);
  }
}
