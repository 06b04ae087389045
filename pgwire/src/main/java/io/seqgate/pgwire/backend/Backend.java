package io.seqgate.pgwire.backend;

import java.util.concurrent.CompletableFuture;

/** The server behind the protocol. It is called on event loops, so no method may block. */
public interface Backend {
  /**
   * Looks up how {@code user} must authenticate. A {@link ClientErrorException} fails the login.
   */
  CompletableFuture<Credential> lookUpCredential(String user, boolean encrypted);

  /**
   * Creates the session of an authenticated client. {@link Session#start} is called next.
   *
   * @param responseSink receives the session's responses for its whole lifetime
   */
  Session openSession(ClientInfo client, ResponseSink responseSink);
}
