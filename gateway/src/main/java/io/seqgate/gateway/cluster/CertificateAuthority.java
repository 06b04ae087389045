package io.seqgate.gateway.cluster;

import io.seqgate.gateway.failure.CommandException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A cluster's private certificate authority, stored as PEM files in one directory. */
record CertificateAuthority(Path directory, X500Name subject, PrivateKey key) {
  static final String NAME = "ca";

  private static final Duration LIFETIME = Duration.ofDays(30 * 365);
  private static final Duration CLOCK_SKEW = Duration.ofDays(1);
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Loads the authority in {@code directory}, or creates one if there is none. */
  static CertificateAuthority loadOrCreate(Path directory)
      throws IOException, GeneralSecurityException {
    if (hasKeyPair(directory, NAME)) {
      return new CertificateAuthority(
          directory,
          readPem(directory.resolve(NAME + ".crt"), X509CertificateHolder.class).getSubject(),
          new JcaPEMKeyConverter()
              .getPrivateKey(readPem(directory.resolve(NAME + ".key"), PrivateKeyInfo.class)));
    }
    KeyPair keyPair = generateKeyPair();
    X500Name subject = new X500Name("CN=Seqgate peers " + Integer.toHexString(RANDOM.nextInt()));
    CertificateAuthority authority =
        new CertificateAuthority(directory, subject, keyPair.getPrivate());
    authority.writeKeyAndCertificate(
        NAME,
        keyPair,
        authority
            .newCertificateBuilder(subject, keyPair, LIFETIME)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
    return authority;
  }

  /** Writes a node's key and certificate. Returns false, and writes nothing, if they exist. */
  boolean issueCertificate(String node, String host, Duration lifetime)
      throws IOException, GeneralSecurityException {
    if (hasKeyPair(directory, node)) {
      return false;
    }
    String unbracketedHost = host.replace("[", "").replace("]", "");
    int nameType = IPAddress.isValid(unbracketedHost) ? GeneralName.iPAddress : GeneralName.dNSName;
    GeneralNames names = new GeneralNames(new GeneralName(nameType, unbracketedHost));
    KeyPurposeId[] serverAndClientAuth = {
      KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth
    };
    KeyPair keyPair = generateKeyPair();
    writeKeyAndCertificate(
        node,
        keyPair,
        newCertificateBuilder(new X500Name("CN=" + node), keyPair, lifetime)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
            .addExtension(
                Extension.extendedKeyUsage, false, new ExtendedKeyUsage(serverAndClientAuth))
            .addExtension(Extension.subjectAlternativeName, false, names));
    return true;
  }

  private static boolean hasKeyPair(Path directory, String name) {
    boolean certificate = Files.exists(directory.resolve(name + ".crt"));
    if (certificate != Files.exists(directory.resolve(name + ".key"))) {
      throw new CommandException(
          "%1$s has only one of %2$s.crt and %2$s.key: restore the other, or use a new directory"
              .formatted(directory, name));
    }
    return certificate;
  }

  private static KeyPair generateKeyPair() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  private X509v3CertificateBuilder newCertificateBuilder(
      X500Name holder, KeyPair keyPair, Duration lifetime) {
    Instant now = Instant.now();
    return new JcaX509v3CertificateBuilder(
        subject,
        new BigInteger(127, RANDOM),
        Date.from(now.minus(CLOCK_SKEW)),
        Date.from(now.plus(lifetime)),
        holder,
        keyPair.getPublic());
  }

  private void writeKeyAndCertificate(
      String name, KeyPair keyPair, X509v3CertificateBuilder certificate)
      throws IOException, GeneralSecurityException {
    try {
      Object signed = certificate.build(new JcaContentSignerBuilder("SHA256withECDSA").build(key));
      writePem(name + ".key", "rw-------", new JcaPKCS8Generator(keyPair.getPrivate(), null));
      writePem(name + ".crt", "rw-r--r--", signed);
    } catch (OperatorCreationException e) {
      throw new CommandException("cannot sign with " + directory.resolve(NAME + ".key"), e);
    }
  }

  private void writePem(String name, String permissions, Object content) throws IOException {
    Path file =
        Files.createFile(
            directory.resolve(name),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions)));
    try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(file))) {
      pem.writeObject(content);
    }
  }

  private static <T> T readPem(Path file, Class<T> type) throws IOException {
    try (PEMParser pem = new PEMParser(Files.newBufferedReader(file))) {
      Object content = pem.readObject();
      if (!type.isInstance(content)) {
        throw new CommandException(file + " was not created by this command: use a new directory");
      }
      return type.cast(content);
    }
  }
}
