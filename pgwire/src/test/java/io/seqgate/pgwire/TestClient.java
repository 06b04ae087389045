package io.seqgate.pgwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.seqgate.pgwire.backend.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A client on an embedded channel. Bytes are represented as strings with one character per byte.
 */
final class TestClient {
  static final int VERSION_3_0 = 0x30000;
  static final String SYNC = encodeMessage('S', "");

  final EmbeddedChannel channel = new EmbeddedChannel();

  TestClient(ConnectionRegistry connections, Backend backend) {
    WireServer.initializeChannel(channel, connections, backend, null);
  }

  static String encodeInt32(int value) {
    return Unpooled.copyInt(value).toString(ISO_8859_1);
  }

  static String encodePacket(int code, String body) {
    return encodeInt32(8 + body.length()) + encodeInt32(code) + body;
  }

  static String encodeStartup(int version, String... namesAndValues) {
    return encodePacket(version, String.join("\0", namesAndValues) + "\0\0");
  }

  static String encodeMessage(char type, String body) {
    return type + encodeInt32(4 + body.length()) + body;
  }

  static String encodeQuery(String sql) {
    return encodeMessage('Q', sql + "\0");
  }

  static String encodeParse(String sql) {
    return encodeMessage('P', "\0" + sql + "\0\0\0");
  }

  static String encodeBind(String statement) {
    return encodeMessage('B', "\0" + statement + "\0" + "\0".repeat(6));
  }

  static String encodeExecute(String portal) {
    return encodeMessage('E', portal + "\0" + encodeInt32(0));
  }

  TestClient logIn() {
    send(encodeStartup(VERSION_3_0, "user", "u")).readBytes();
    return this;
  }

  TestClient send(String... parts) {
    channel.writeInbound(Unpooled.copiedBuffer(String.join("", parts), ISO_8859_1));
    return this;
  }

  /** Returns the bytes sent to the client since the last call. */
  String readBytes() {
    channel.runPendingTasks();
    StringBuilder bytes = new StringBuilder();
    for (ByteBuf item; (item = channel.readOutbound()) != null; item.release()) {
      bytes.append(item.toString(ISO_8859_1));
    }
    return bytes.toString();
  }

  /** Returns each new message as its type followed by its body. */
  List<String> readMessages() {
    ByteBuf in = Unpooled.copiedBuffer(readBytes(), ISO_8859_1);
    List<String> messages = new ArrayList<>();
    while (in.isReadable()) {
      char type = (char) in.readByte();
      messages.add(type + in.readSlice(in.readInt() - 4).toString(ISO_8859_1));
    }
    return messages;
  }

  /** Returns the types of the new messages, with an error shown as its severity and SQLSTATE. */
  String readResponseTypes() {
    return readMessages().stream()
        .map(item -> item.replaceAll("(?s)^ES(\\w+)\0V\\w+\0C(\\w+).*|^(.).*", "$1$2$3"))
        .map(item -> item.replaceAll("^(ERROR|FATAL)", "$1:"))
        .collect(Collectors.joining(" "));
  }
}
