package io.seqgate.pgwire.scram;

import static com.ongres.scram.common.ScramMechanism.SCRAM_SHA_256;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.StringPreparation;
import io.seqgate.pgwire.backend.ClientErrorException;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScramExchangeTest {
  private static final byte[] SALT = {1, 2, 3};
  private static final byte[] CERTIFICATE_HASH = {'h', 'a', 's', 'h'};
  private static final String BINDING_HEADER = "p=tls-server-end-point,,";

  private final ScramExchange exchange =
      new ScramExchange(createVerifier("pencil"), CERTIFICATE_HASH, "server");

  @Test
  void correctPasswordReturnsServerSignature() {
    String challenge =
        exchange.handleClientFirst("SCRAM-SHA-256-PLUS", BINDING_HEADER + "n=,r=client");
    String withoutProof = buildFinalWithoutProof(BINDING_HEADER + "hash", "clientserver");
    byte[] serverKey = ScramFunctions.serverKey(SCRAM_SHA_256, computeSaltedPassword("pencil"));
    byte[] signature =
        ScramFunctions.serverSignature(
            SCRAM_SHA_256, serverKey, buildAuthMessage(challenge, withoutProof));

    assertThat(challenge).isEqualTo("r=clientserver,s=AQID,i=16");
    assertThat(exchange.handleClientFinal(buildClientFinal("pencil", challenge, withoutProof)))
        .hasValue("v=" + encodeBase64(signature));
    assertThat(exchange.handleClientFinal(buildClientFinal("crayon", challenge, withoutProof)))
        .isEmpty();
  }

  @Test
  void proofForOtherCertificateIsRejected() {
    String challenge =
        exchange.handleClientFirst("SCRAM-SHA-256-PLUS", BINDING_HEADER + "n=,r=client");
    String relayed =
        buildClientFinal(
            "pencil", challenge, buildFinalWithoutProof(BINDING_HEADER + "else", "clientserver"));

    assertThatThrownBy(() -> exchange.handleClientFinal(relayed))
        .hasMessageContaining("binding check failed");
  }

  @Test
  void proofForOtherNonceIsRejected() {
    String challenge = exchange.handleClientFirst("SCRAM-SHA-256", "n,,n=,r=client");
    String replayed =
        buildClientFinal("pencil", challenge, buildFinalWithoutProof("n,,", "clientearlier"));

    assertThatThrownBy(() -> exchange.handleClientFinal(replayed))
        .hasMessage("malformed SCRAM message");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SCRAM-SHA-256      | y,,n=,r=a                      | 28000
          SCRAM-SHA-256      | p=tls-server-end-point,,n=,r=a | 08P01
          SCRAM-SHA-256-PLUS | n,,n=,r=a                      | 08P01
          SCRAM-SHA-256-PLUS | p=tls-unique,,n=,r=a           | 08P01
          SCRAM-SHA-256      | n,a=other,n=,r=a               | 08P01
          SCRAM-SHA-256      | n,,m=must,n=,r=a               | 08P01
          SCRAM-SHA-256      | n,,n=,r=                       | 08P01
          SCRAM-SHA-1        | n,,n=,r=a                      | 08P01
          """)
  void invalidClientFirstIsRejected(String mechanism, String first, String sqlState) {
    assertThatThrownBy(() -> exchange.handleClientFirst(mechanism, first))
        .isInstanceOfSatisfying(
            ClientErrorException.class,
            e -> assertThat(e.getErrorFields().sqlState()).isEqualTo(sqlState));
  }

  private static String buildFinalWithoutProof(String binding, String nonce) {
    return "c=" + encodeBase64(binding.getBytes(UTF_8)) + ",r=" + nonce;
  }

  private static String buildAuthMessage(String challenge, String withoutProof) {
    return "n=,r=client," + challenge + "," + withoutProof;
  }

  private static String buildClientFinal(String password, String challenge, String withoutProof) {
    byte[] clientKey = ScramFunctions.clientKey(SCRAM_SHA_256, computeSaltedPassword(password));
    byte[] signature =
        ScramFunctions.clientSignature(
            SCRAM_SHA_256, computeStoredKey(password), buildAuthMessage(challenge, withoutProof));
    return withoutProof + ",p=" + encodeBase64(ScramFunctions.clientProof(clientKey, signature));
  }

  private static ScramVerifier createVerifier(String password) {
    byte[] serverKey = ScramFunctions.serverKey(SCRAM_SHA_256, computeSaltedPassword(password));
    return ScramVerifier.parse(
        "SCRAM-SHA-256$16:%s$%s:%s"
            .formatted(
                encodeBase64(SALT),
                encodeBase64(computeStoredKey(password)),
                encodeBase64(serverKey)));
  }

  private static byte[] computeStoredKey(String password) {
    return ScramFunctions.storedKey(
        SCRAM_SHA_256, ScramFunctions.clientKey(SCRAM_SHA_256, computeSaltedPassword(password)));
  }

  private static byte[] computeSaltedPassword(String password) {
    return ScramFunctions.saltedPassword(
        SCRAM_SHA_256, StringPreparation.NO_PREPARATION, password.toCharArray(), SALT, 16);
  }

  private static String encodeBase64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
