package io.seqgate.pgwire.scram;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.message.SqlStates;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The SCRAM exchange of one login: {@link #handleClientFirst}, then {@link #handleClientFinal}. It
 * does not use scram-common's parser, which rejects the empty user name that libpq sends. Confined
 * to the connection's event loop.
 */
public final class ScramExchange {
  private static final String MECHANISM = "SCRAM-SHA-256";
  private static final String MECHANISM_PLUS = "SCRAM-SHA-256-PLUS";
  private static final String BINDING_FLAG = "p=tls-server-end-point";

  private static final Pattern CLIENT_FIRST =
      Pattern.compile("(?<flag>n|y|p=[^,]*),,(?<bare>n=[^,]*,r=(?<nonce>[!-+\\--~]+)(?:,.*)?)");
  private static final Pattern CLIENT_FINAL =
      Pattern.compile(
          "(?<bare>c=(?<binding>[^,]*),r=(?<nonce>[^,]*+).*),p=(?<proof>[A-Za-z0-9+/]{43}=)");

  private final ScramVerifier verifier;
  private final byte[] certificateHash;
  private final String serverNonce;
  private String nonce = "";
  private String expectedBinding = "";
  private String authMessagePrefix = "";

  /**
   * Begins an exchange.
   *
   * @param certificateHash the channel binding data of the TLS connection, or empty if there is
   *     none
   */
  public ScramExchange(ScramVerifier verifier, byte[] certificateHash, String serverNonce) {
    this.verifier = verifier;
    this.certificateHash = certificateHash.clone();
    this.serverNonce = serverNonce;
  }

  /** Lists the SASL mechanisms to offer, in order of preference. */
  public List<String> listMechanisms() {
    return certificateHash.length == 0 ? List.of(MECHANISM) : List.of(MECHANISM_PLUS, MECHANISM);
  }

  /** Processes the client-first-message, and returns the server-first-message. */
  public String handleClientFirst(String mechanism, String clientFirst) {
    if (!listMechanisms().contains(mechanism)) {
      throw new ClientErrorException(
          SqlStates.PROTOCOL_VIOLATION, "client selected an invalid SASL authentication mechanism");
    }
    Matcher matcher = matchMessage(CLIENT_FIRST, clientFirst);
    String flag = matcher.group("flag");
    boolean usesChannelBinding = mechanism.equals(MECHANISM_PLUS);
    if (usesChannelBinding ? !flag.equals(BINDING_FLAG) : flag.startsWith("p")) {
      throw newMalformedError(
          "The requested channel binding does not match the mechanism " + mechanism + ".");
    }
    if (flag.equals("y") && certificateHash.length > 0) {
      // The flag "y" means that the client saw no offer of channel binding. The server made one,
      // so a man in the middle has removed it.
      throw new ClientErrorException(
          SqlStates.INVALID_AUTHORIZATION, "SCRAM channel binding negotiation error");
    }
    byte[] header = (flag + ",,").getBytes(UTF_8);
    byte[] data = usesChannelBinding ? certificateHash : new byte[0];
    expectedBinding =
        encodeBase64(
            ByteBuffer.allocate(header.length + data.length).put(header).put(data).array());
    nonce = matcher.group("nonce") + serverNonce;
    String challenge = verifier.createServerFirst(nonce);
    authMessagePrefix = matcher.group("bare") + "," + challenge + ",";
    return challenge;
  }

  /**
   * Processes the client-final-message. Returns the server-final-message, or empty if the password
   * is wrong.
   */
  public Optional<String> handleClientFinal(String clientFinal) {
    Matcher matcher = matchMessage(CLIENT_FINAL, clientFinal);
    if (!matcher.group("binding").equals(expectedBinding)) {
      throw new ClientErrorException(
          SqlStates.INVALID_AUTHORIZATION, "SCRAM channel binding check failed");
    }
    if (!matcher.group("nonce").equals(nonce)) {
      throw newMalformedError("The nonce does not match.");
    }
    String authMessage = authMessagePrefix + matcher.group("bare");
    return verifier.isValidProof(Base64.getDecoder().decode(matcher.group("proof")), authMessage)
        ? Optional.of("v=" + encodeBase64(verifier.computeServerSignature(authMessage)))
        : Optional.empty();
  }

  private static Matcher matchMessage(Pattern pattern, String message) {
    Matcher matcher = pattern.matcher(message);
    if (!matcher.matches()) {
      throw newMalformedError("An attribute is missing, misplaced or not supported.");
    }
    return matcher;
  }

  private static ClientErrorException newMalformedError(String detail) {
    return new ClientErrorException(
        new ErrorFields(SqlStates.PROTOCOL_VIOLATION, "malformed SCRAM message", detail, null, 0));
  }

  private static String encodeBase64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
