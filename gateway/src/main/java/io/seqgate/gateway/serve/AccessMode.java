package io.seqgate.gateway.serve;

import io.seqgate.gateway.config.NodeSettings;
import io.seqgate.gateway.failure.CommandException;
import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.Credential;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.pgwire.backend.Session;
import io.seqgate.pgwire.message.SqlStates;
import java.util.concurrent.CompletableFuture;

/** Determines which clients can reach a node, and how they must authenticate. */
enum AccessMode {
  /** Only local clients. Passwords are required once a login role exists. */
  LOOPBACK,
  /** Only local clients. No password is required, even if login roles exist. */
  RECOVERY,
  /** Any client. TLS and a password are always required. */
  NETWORK;

  private static final String FIRST_ROLE_HINT =
      "Start on loopback, and run CREATE ROLE admin SUPERUSER LOGIN PASSWORD '...'.";

  /** Returns the mode for these settings, after the checks that do not need the store. */
  static AccessMode of(NodeSettings settings, boolean recoverAccess) {
    if ((settings.tlsCert == null) != (settings.tlsKey == null)) {
      throw new CommandException("--tls-cert and --tls-key must be given together");
    }
    if (settings.listen.getAddress().isLoopbackAddress()) {
      return recoverAccess ? RECOVERY : LOOPBACK;
    }
    if (recoverAccess) {
      throw new CommandException(
          "--recover-access works only on loopback; add --listen 127.0.0.1:7432");
    }
    if (settings.tlsCert == null) {
      throw new CommandException(
          "listening on %s, which is not loopback, needs TLS (--tls-cert and --tls-key) and a login role"
              .formatted(settings.listen.getHostString()));
    }
    return NETWORK;
  }

  static CommandException newLoginRoleRequiredError() {
    return new CommandException("listening off loopback needs a login role. " + FIRST_ROLE_HINT);
  }

  /** Returns {@code backend} with this mode's login requirements applied. */
  Backend restrictLogins(Backend backend) {
    return this == NETWORK ? new NetworkBackend(backend) : backend;
  }

  /** Rejects logins without TLS or without a password. */
  private record NetworkBackend(Backend delegate) implements Backend {
    @Override
    public CompletableFuture<Credential> lookUpCredential(String user, boolean encrypted) {
      if (!encrypted) {
        throw newAuthorizationError(
            "this server accepts only TLS connections", "Connect with sslmode=verify-full.");
      }
      // Checked at every login, because a cluster node may start before it has replicated any role.
      return delegate
          .lookUpCredential(user, true)
          .thenApply(credential -> {
            if (credential instanceof Credential.Trust) {
              throw newAuthorizationError(
                  "no login role is defined, and this server is not on loopback", FIRST_ROLE_HINT);
            }
            return credential;
          });
    }

    @Override
    public Session openSession(ClientInfo client, ResponseSink responseSink) {
      return delegate.openSession(client, responseSink);
    }
  }

  private static ClientErrorException newAuthorizationError(String message, String hint) {
    return new ClientErrorException(
        ErrorFields.of(SqlStates.INVALID_AUTHORIZATION, message).withHint(hint));
  }
}
