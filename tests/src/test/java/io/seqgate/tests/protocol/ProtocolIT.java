package io.seqgate.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.SeqgateNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ProtocolIT extends ProtocolContract {
  @Override
  Endpoint getServer() {
    return SeqgateNode.getShared();
  }

  /** This is not part of the contract, because PostgreSQL may be built with GSSAPI. */
  @Test
  void gssRequestIsDeclinedAndCancelRequestMayFollow() throws IOException {
    try (RawClient target = RawClient.connectAndLogIn(getServer());
        RawClient client = RawClient.connect(getServer())) {
      assertThat(client.sendMessages(RawClient.GSS_REQUEST).readByte()).isEqualTo('N');
      assertThat(client.sendMessages(RawClient.SSL_REQUEST).readByte()).isEqualTo('N');
      assertThat(client.sendAndReceive(target.encodeCancelRequest())).isEqualTo("closed");
    }
  }
}
