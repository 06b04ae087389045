package io.seqgate.tests.clients;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ServerPair;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each test on PostgreSQL and on Seqgate, with a new sequence {@code orders}. */
@Tag("interop")
@ParameterizedClass
@ValueSource(strings = {"PostgreSQL", "Seqgate"})
abstract class ServerPairTestBase {
  @Parameter String product;
  Endpoint server;

  @BeforeEach
  void createSequence() {
    ServerPair servers = ServerPair.withDefaultBlockSize().dropAllObjects();
    server = product.equals("Seqgate") ? servers.seqgate() : servers.postgres();
    server.execute("CREATE SEQUENCE orders");
  }
}
