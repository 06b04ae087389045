package io.seqgate.tests.protocol;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import org.junit.jupiter.api.Tag;

/**
 * Runs the contract on PostgreSQL, which shows that its expectations are PostgreSQL's behaviour.
 */
@Tag("interop")
class PostgresProtocolIT extends ProtocolContract {
  @Override
  Endpoint getServer() {
    return PostgresServer.getShared(18);
  }
}
