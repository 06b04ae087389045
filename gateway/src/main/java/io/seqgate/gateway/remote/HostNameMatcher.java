package io.seqgate.gateway.remote;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.jspecify.annotations.Nullable;

/** Matches a host against the names in a certificate by libpq's rules for verify-full. */
final class HostNameMatcher {
  private HostNameMatcher() {}

  /**
   * Checks that {@code certificate} names {@code host}, which may be an IPv6 address in brackets.
   */
  static void requireMatch(String host, X509Certificate certificate) throws CertificateException {
    String hostName = host.replaceAll("[\\[\\]]", "");
    InetAddress address = parseAddress(hostName);
    List<String> addresses = listAlternativeNames(certificate, GeneralName.iPAddress);
    List<String> names = new ArrayList<>(listAlternativeNames(certificate, GeneralName.dNSName));
    // The common name counts only if no alternative name has the type of the host.
    if ((address == null ? names : addresses).isEmpty()) {
      Stream.of(
              X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded())
                  .getRDNs(BCStyle.CN))
          .limit(1)
          .forEach(commonName -> names.add(commonName.getFirst().getValue().toString()));
    }
    if (names.stream().noneMatch(name -> matchesName(hostName, name))
        && (address == null
            || addresses.stream().noneMatch(text -> address.equals(parseAddress(text))))) {
      names.addAll(addresses);
      throw new CertificateException(
          "the server's certificate is for %s, not for the host %s".formatted(names, hostName));
    }
  }

  private static List<String> listAlternativeNames(X509Certificate certificate, int type)
      throws CertificateException {
    return requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of()).stream()
        .filter(name -> name.getFirst().equals(type))
        .map(name -> name.get(1).toString())
        .toList();
  }

  /** A leading {@code *.} in {@code pattern} matches exactly one label. */
  private static boolean matchesName(String host, String pattern) {
    return pattern.equalsIgnoreCase(host)
        || pattern.equalsIgnoreCase(host.replaceFirst("^[^.]+\\.(?=.)", "*."));
  }

  private static @Nullable InetAddress parseAddress(String text) {
    try {
      return InetAddress.ofLiteral(text);
    } catch (IllegalArgumentException _) {
      return null;
    }
  }
}
