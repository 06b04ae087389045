package io.seqgate.pgwire.scram;

import static com.ongres.scram.common.ScramMechanism.SCRAM_SHA_256;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.common.ScramFunctions;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The SCRAM verifier that is stored in place of a password. Checking a proof against it costs a few
 * hashes. Immutable.
 */
public final class ScramVerifier {
  private static final int KEY_BYTES = 32;
  private static final Pattern STORED_FORMAT =
      Pattern.compile("SCRAM-SHA-256\\$(\\d+):([^$]+)\\$([^:]+):(.+)");
  private static final String DEFAULT_ITERATIONS = "4096";
  private static final int DEFAULT_SALT_BYTES = 16;

  private final String iterations;
  private final String salt;
  private final byte[] storedKey;
  private final byte[] serverKey;

  private ScramVerifier(String iterations, String salt, byte[] storedKey, byte[] serverKey) {
    this.iterations = iterations;
    this.salt = salt;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
  }

  /** Parses {@code SCRAM-SHA-256$iterations:salt$storedKey:serverKey}. */
  public static ScramVerifier parse(String stored) {
    Matcher parts = STORED_FORMAT.matcher(stored);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not a SCRAM-SHA-256 verifier");
    }
    Base64.Decoder base64 = Base64.getDecoder();
    return new ScramVerifier(
        parts.group(1),
        parts.group(2),
        base64.decode(parts.group(3)),
        base64.decode(parts.group(4)));
  }

  /**
   * Returns a mock verifier that looks real, is the same for every attempt by {@code user}, and
   * accepts no proof.
   */
  public static ScramVerifier createMock(String user, String secret) {
    byte[] key = ScramFunctions.hash(SCRAM_SHA_256, secret.getBytes(UTF_8));
    byte[] saltSource = ScramFunctions.hmac(SCRAM_SHA_256, key, user.getBytes(UTF_8));
    String salt = Base64.getEncoder().encodeToString(Arrays.copyOf(saltSource, DEFAULT_SALT_BYTES));
    // A proof would have to be a preimage of the zero hash.
    return new ScramVerifier(DEFAULT_ITERATIONS, salt, new byte[KEY_BYTES], new byte[KEY_BYTES]);
  }

  String createServerFirst(String nonce) {
    return "r=" + nonce + ",s=" + salt + ",i=" + iterations;
  }

  boolean isValidProof(byte[] proof, String authMessage) {
    return ScramFunctions.verifyClientProof(SCRAM_SHA_256, proof, storedKey, authMessage);
  }

  byte[] computeServerSignature(String authMessage) {
    return ScramFunctions.serverSignature(SCRAM_SHA_256, serverKey, authMessage);
  }
}
