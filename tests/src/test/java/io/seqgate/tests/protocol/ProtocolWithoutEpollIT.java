package io.seqgate.tests.protocol;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.SeqgateNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/**
 * Runs the contract on the NIO transport, which a node uses where the native transport is
 * unavailable.
 */
class ProtocolWithoutEpollIT extends ProtocolContract {
  private static SeqgateNode server;

  @BeforeAll
  static void startServer() {
    server =
        SeqgateNode.init()
            .withEnvironment("SEQGATE_JAVA_OPTS", "-Dio.netty.transport.noNative=true")
            .start();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Override
  Endpoint getServer() {
    return server;
  }
}
