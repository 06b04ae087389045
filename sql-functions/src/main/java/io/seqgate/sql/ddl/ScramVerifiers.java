package io.seqgate.sql.ddl;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.StringPreparation;
import io.seqgate.sql.error.SqlException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Pattern;

/** Converts a password to the SCRAM-SHA-256 verifier that is stored instead of it. */
final class ScramVerifiers {
  private static final ScramMechanism SCRAM = ScramMechanism.SCRAM_SHA_256;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int SALT_BYTES = 16;

  private static final String SALT_REGEX =
      "(?:[A-Za-z0-9+/]{4}){1,40}(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?";
  private static final String KEY_REGEX = "[A-Za-z0-9+/]{43}=";
  private static final Pattern VERIFIER_PATTERN =
      Pattern.compile(
          "SCRAM-SHA-256\\$[1-9]\\d{0,7}:" + SALT_REGEX + "\\$" + KEY_REGEX + ":" + KEY_REGEX);
  private static final Pattern MD5_PATTERN = Pattern.compile("md5[0-9a-f]{32}");

  private ScramVerifiers() {}

  /**
   * Returns the verifier for {@code password}. A value that is already a verifier is returned
   * unchanged, because clients such as psql hash the password themselves.
   */
  static String createVerifier(String password, int iterations) {
    if (VERIFIER_PATTERN.matcher(password).matches()) {
      return password;
    }
    if (MD5_PATTERN.matcher(password).matches()) {
      throw SqlException.newUnsupportedError("an MD5-encrypted password")
          .withHint("Specify the plaintext password or its SCRAM-SHA-256 verifier.");
    }
    byte[] salt = ScramFunctions.salt(SALT_BYTES, RANDOM);
    byte[] saltedPassword =
        ScramFunctions.saltedPassword(
            SCRAM,
            StringPreparation.POSTGRESQL_PREPARATION,
            password.toCharArray(),
            salt,
            iterations);
    byte[] storedKey =
        ScramFunctions.storedKey(SCRAM, ScramFunctions.clientKey(SCRAM, saltedPassword));
    byte[] serverKey = ScramFunctions.serverKey(SCRAM, saltedPassword);
    return "SCRAM-SHA-256$%s:%s$%s:%s"
        .formatted(
            iterations, encodeBase64(salt), encodeBase64(storedKey), encodeBase64(serverKey));
  }

  static String generateSecret() {
    return encodeBase64(ScramFunctions.salt(2 * SALT_BYTES, RANDOM));
  }

  private static String encodeBase64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
