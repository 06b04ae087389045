package io.seqgate.tests.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.seqgate.tests.harness.Endpoint;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A client that sends exactly the bytes it is given. Bytes are represented as ISO 8859-1 strings,
 * and responses are formatted like {@code T(nextval:20) D(1) C(SELECT 1) Z(I)}. Confined to one
 * thread, but any thread may close it.
 */
public final class RawClient implements AutoCloseable {
  public static final int VERSION_3_0 = 0x30000;
  public static final String SYNC = encodeMessage('S', "");
  static final String FLUSH = encodeMessage('H', "");
  public static final String SSL_REQUEST = encodePacket(80877103, "");
  static final String GSS_REQUEST = encodePacket(80877104, "");

  private final Socket socket;
  private final DataInputStream in;
  private String cancelKey = "";
  private String lastErrorFields = "";

  RawClient(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(60_000);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public static RawClient connect(Endpoint server) throws IOException {
    return new RawClient(new Socket(server.getHost(), server.getPort()));
  }

  public static RawClient connectAndLogIn(Endpoint server) throws IOException {
    RawClient client = connect(server);
    String response = client.sendAndReceive(encodeStartup(server, VERSION_3_0));
    if (!response.endsWith("Z(I)")) {
      throw new AssertionError("startup failed: " + response);
    }
    return client;
  }

  private static String encodeInt16(int value) {
    return encodeInt32(value).substring(2);
  }

  static String encodeInt32(int value) {
    return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
  }

  /**
   * Prefixes {@code body} with its length. This is the format of all packets before the startup
   * message is accepted.
   */
  public static String encodePacket(String body) {
    return encodeInt32(4 + body.length()) + body;
  }

  static String encodePacket(int code, String body) {
    return encodePacket(encodeInt32(code) + body);
  }

  public static String encodeStartup(Endpoint server, int version, String... extraParameters) {
    Stream<String> requiredParameters =
        Stream.of("user", server.getUser(), "database", server.getDatabase());
    String pairs =
        Stream.concat(requiredParameters, Stream.of(extraParameters))
            .collect(Collectors.joining("\0"));
    return encodePacket(version, pairs + "\0\0");
  }

  public static String encodeMessage(char type, String body) {
    return type + encodePacket(body);
  }

  public static String encodeQuery(String sql) {
    return encodeMessage('Q', sql + "\0");
  }

  public static String encodeParse(String name, String sql, int... types) {
    String oids =
        Arrays.stream(types).mapToObj(RawClient::encodeInt32).collect(Collectors.joining());
    return encodeMessage('P', name + "\0" + sql + "\0" + encodeInt16(types.length) + oids);
  }

  public static String encodeBind(String portal, String statement, String... values) {
    return encodeBind(portal, statement, List.of(), List.of(), values);
  }

  static String encodeBind(
      String portal,
      String statement,
      List<Integer> parameterFormats,
      List<Integer> resultFormats,
      String... values) {
    StringBuilder body =
        new StringBuilder(portal + "\0" + statement + "\0" + encodeFormatCodes(parameterFormats));
    body.append(encodeInt16(values.length));
    for (String value : values) {
      body.append(value == null ? encodeInt32(-1) : encodeInt32(value.length()) + value);
    }
    return encodeMessage('B', body + encodeFormatCodes(resultFormats));
  }

  private static String encodeFormatCodes(List<Integer> codes) {
    return encodeInt16(codes.size())
        + codes.stream().map(RawClient::encodeInt16).collect(Collectors.joining());
  }

  /**
   * Encodes a Describe message. {@code target} is S (statement) or P (portal), followed by the
   * name.
   */
  static String encodeDescribe(String target) {
    return encodeMessage('D', target + "\0");
  }

  /**
   * Encodes a Close message. {@code target} is S (statement) or P (portal), followed by the name.
   */
  public static String encodeClose(String target) {
    return encodeMessage('C', target + "\0");
  }

  public static String encodeExecute(String portal, int maxRows) {
    return encodeMessage('E', portal + "\0" + encodeInt32(maxRows));
  }

  /** Encodes Parse, Bind and Execute for the unnamed statement and portal. */
  public static String encodeParseBindExecute(String sql, String... values) {
    return encodeParse("", sql) + encodeBind("", "", values) + encodeExecute("", 0);
  }

  /** Encodes the CancelRequest for this connection. */
  public String encodeCancelRequest() {
    return encodePacket(80877102, cancelKey);
  }

  public RawClient sendMessages(String... messages) throws IOException {
    socket.getOutputStream().write(String.join("", messages).getBytes(ISO_8859_1));
    return this;
  }

  /**
   * Sends {@code messages}, and returns the responses up to ReadyForQuery or the end of the
   * connection.
   */
  public String sendAndReceive(String... messages) throws IOException {
    sendMessages(messages);
    return readResponses();
  }

  /** Returns the responses up to ReadyForQuery or the end of the connection. */
  public String readResponses() throws IOException {
    List<String> responses = new ArrayList<>();
    String response;
    do {
      response = readMessage();
      responses.add(response);
    } while (!response.startsWith("Z") && !response.equals("closed"));
    return String.join(" ", responses);
  }

  /** Like {@link #sendAndReceive}, with a Sync message appended. */
  public String sendWithSync(String... messages) throws IOException {
    return sendAndReceive(String.join("", messages), SYNC);
  }

  public String sendQuery(String sql) throws IOException {
    return sendAndReceive(encodeQuery(sql));
  }

  void shutdownOutput() throws IOException {
    socket.shutdownOutput();
  }

  /** Returns all fields of the last ErrorResponse that was read. */
  public String describeLastError() {
    return lastErrorFields.replace('\0', ' ');
  }

  int readByte() throws IOException {
    return in.read();
  }

  /** Reads one message, or returns {@code closed} at the end of the connection. */
  public String readMessage() throws IOException {
    int type = in.read();
    if (type < 0) {
      return "closed";
    }
    byte[] body = new byte[in.readInt() - 4];
    in.readFully(body);
    String fields = formatFields((char) type, ByteBuffer.wrap(body));
    return fields.isEmpty() ? Character.toString(type) : (char) type + "(" + fields + ")";
  }

  private String formatFields(char type, ByteBuffer body) {
    return switch (type) {
      case 'C' -> readString(body);
      case 'S' -> readString(body) + "=" + readString(body);
      case 'Z' -> readBytes(body, 1);
      case 'R' ->
          (body.getInt() + " " + readBytes(body, body.remaining()).replace('\0', ' ')).strip();
      case 'v' -> "%x:%s".formatted(body.getInt(), readList(body.getInt(), () -> readString(body)));
      case 't' -> readList(body.getShort(), () -> Integer.toString(body.getInt()));
      case 'T' -> readList(body.getShort(), () -> readColumn(body));
      case 'D' -> readList(body.getShort(), () -> readBytes(body, body.getInt()));
      case 'N' -> formatSeverityAndState(readBytes(body, body.remaining()));
      case 'E' -> {
        lastErrorFields = readBytes(body, body.remaining());
        yield formatSeverityAndState(lastErrorFields);
      }
      case 'K' -> {
        cancelKey = readBytes(body, body.remaining());
        yield Integer.toString(cancelKey.length() - 4);
      }
      default -> "";
    };
  }

  private static String formatSeverityAndState(String fields) {
    return fields.replaceAll("(?s)^S(\\w+)\0.*?\0C(\\w{5})\0.*", "$1 $2").replace("ERROR ", "");
  }

  private static String readColumn(ByteBuffer body) {
    String name = readString(body);
    ByteBuffer descriptor = ByteBuffer.wrap(readBytes(body, 18).getBytes(ISO_8859_1));
    return name + ":" + descriptor.getInt(6) + (descriptor.getShort(16) == 1 ? ":binary" : "");
  }

  private static String readList(int count, Supplier<String> element) {
    return Stream.generate(element).limit(count).collect(Collectors.joining(","));
  }

  private static String readString(ByteBuffer body) {
    StringBuilder text = new StringBuilder();
    for (byte b = body.get(); b != 0; b = body.get()) {
      text.append((char) Byte.toUnsignedInt(b));
    }
    return text.toString();
  }

  private static String readBytes(ByteBuffer body, int count) {
    if (count < 0) {
      return "null";
    }
    byte[] bytes = new byte[count];
    body.get(bytes);
    return new String(bytes, ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
