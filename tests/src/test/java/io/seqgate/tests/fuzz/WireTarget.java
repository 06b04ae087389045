package io.seqgate.tests.fuzz;

import static io.seqgate.tests.protocol.RawClient.encodeMessage;
import static io.seqgate.tests.protocol.RawClient.encodePacket;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fuzzes the wire protocol. The first input byte selects the meaning of the rest: 0, everything
 * that a client sends; 1, the body of its startup packet; 2, everything that it sends after login;
 * any other value, message bodies that this class frames, so that a mutation inside a body reaches
 * its decoder.
 */
public final class WireTarget {
  private static final String MESSAGE_SEPARATOR = "\377\376";

  /** The OIDs of types whose binary forms a client may send. */
  private static final int[] TYPE_OIDS = {
    16, 17, 18, 19, 20, 21, 23, 25, 26, 700, 701, 869, 1007, 1009, 1016, 1082, 1114, 1184, 1186,
    1700, 2205, 2249, 2950
  };

  private static InProcessServer server;

  private WireTarget() {}

  public static void fuzzerInitialize() {
    server = new InProcessServer();
  }

  static List<byte[]> seeds() {
    List<String> seeds = new ArrayList<>();
    seeds.add("\0" + RawClient.SSL_REQUEST + InProcessServer.STARTUP_PACKET);
    seeds.add("\0" + encodePacket("\4\322\26\56" + "12345678"));
    seeds.add("\1\0\3\0\2user\0u\0database\0seqgate\0options\0-c search_path=a,b\0_pq_.x\0y\0\0");
    seeds.add("\2" + RawClient.encodeQuery("SELECT 1") + encodeMessage('F', "\0\0\0\1"));
    seeds.add(
        buildFramedInput(
            "QCREATE SEQUENCE s BLOCK SIZE 1; BEGIN\0",
            "Pa\0SELECT nextval($1) FROM generate_series(1, 3)\0\0\0",
            "DSa\0",
            "Bp\0a\0\0\0\0\1\0\0\0\1s\0\1\0\1",
            "DPp\0",
            "Ep\0\0\0\0\2",
            "H",
            "Ep\0\0\0\0\0",
            "CPp\0",
            "CSa\0"));
    for (int type : TYPE_OIDS) {
      String parse = "P\0SELECT $1, $1::text\0\0\1\0\0" + (char) (type >> 8) + (char) (type & 255);
      IntStream.of(1, 4, 8, 16, 28)
          .mapToObj(
              size -> "B\0\0\0\1\0\1\0\1\0\0\0" + (char) size + "\0".repeat(size) + "\0\1\0\1")
          .forEach(bind -> seeds.add(buildFramedInput(parse, bind, "E\0\0\0\0\0")));
    }
    return seeds.stream().map(seed -> seed.getBytes(ISO_8859_1)).toList();
  }

  private static String buildFramedInput(String... messages) {
    return "\3" + String.join(MESSAGE_SEPARATOR, messages);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    String payload = new String(input, 1, input.length - 1, ISO_8859_1);
    switch (input[0]) {
      case 0 -> server.exchangeBytes(payload, true);
      case 1 -> server.exchangeBytes(encodePacket(payload), true);
      case 2 -> server.exchangeBytes(InProcessServer.STARTUP_PACKET + payload, true);
      default -> {
        StringBuilder bytes = new StringBuilder(InProcessServer.STARTUP_PACKET);
        for (String message : payload.split(MESSAGE_SEPARATOR, -1)) {
          if (!message.isEmpty()) {
            bytes.append(encodeMessage(message.charAt(0), message.substring(1)));
          }
        }
        server.exchangeBytes(bytes + RawClient.SYNC + InProcessServer.TERMINATE, false);
      }
    }
  }
}
