package io.seqgate.pgwire.backend;

/** How a user must authenticate. */
public sealed interface Credential {
  /** No authentication: every user is accepted. */
  record Trust() implements Credential {}

  /**
   * The user must know the password of this verifier, which has PostgreSQL's format, {@code
   * SCRAM-SHA-256$4096:salt$…}.
   */
  record Password(String verifier) implements Credential {
    @Override
    public String toString() {
      return "Password";
    }
  }

  /**
   * No password is accepted. The SCRAM exchange still runs to its end, so that the client cannot
   * distinguish a missing role from a wrong password.
   *
   * @param secret derives a stable mock salt for each user name; it is the same on every node and
   *     is never sent
   */
  record Unknown(String secret) implements Credential {
    @Override
    public String toString() {
      return "Unknown";
    }
  }
}
