package io.seqgate.pgwire.message;

import io.seqgate.pgwire.backend.BindParameters;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A client's message to which the session must respond. On the wire, each consists of a type byte,
 * an int32 length that includes itself, and the fields that its record lists.
 */
public sealed interface FrontendMessage {
  /** The type byte and the length. */
  int HEADER_BYTES = 5;

  void dispatchTo(Session session);

  /** {@code Q}: string. */
  record Query(String sql) implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      session.query(sql);
    }
  }

  /** {@code P}: string, string, int16 count, int32 each. */
  record Parse(String statementName, String sql, List<Integer> parameterTypes)
      implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      session.parse(statementName, sql, parameterTypes);
    }
  }

  /** {@code B}: portal, statement, then counted lists of formats, values and result formats. */
  record Bind(BindParameters parameters) implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      session.bind(parameters);
    }
  }

  /** {@code D}: byte {@code P} or {@code S}, string. */
  record Describe(boolean isPortal, String name) implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      if (isPortal) {
        session.describePortal(name);
      } else {
        session.describeStatement(name);
      }
    }
  }

  /** {@code E}: string, int32. */
  record Execute(String portalName, int maxRows) implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      session.execute(portalName, maxRows);
    }
  }

  /** {@code C}: byte {@code P} or {@code S}, string. */
  record Close(boolean isPortal, String name) implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      if (isPortal) {
        session.closePortal(name);
      } else {
        session.closeStatement(name);
      }
    }
  }

  /** {@code S}: no fields. */
  record Sync() implements FrontendMessage {
    @Override
    public void dispatchTo(Session session) {
      session.sync();
    }
  }

  /** Decodes a complete message, including its header, or throws a {@link ClientErrorException}. */
  static FrontendMessage decode(byte[] message) {
    FieldReader in = new FieldReader(message, HEADER_BYTES);
    FrontendMessage request =
        switch (message[0]) {
          case 'Q' -> new Query(in.readString());
          case 'P' -> new Parse(in.readString(), in.readString(), readIntegers(in, in::readInt32));
          case 'B' -> new Bind(decodeBind(in));
          case 'D' -> new Describe(readIsPortal(in, "DESCRIBE"), in.readString());
          case 'E' -> new Execute(in.readString(), Math.max(0, in.readInt32()));
          case 'C' -> new Close(readIsPortal(in, "CLOSE"), in.readString());
          case 'S' -> new Sync();
          default ->
              throw new ClientErrorException(
                  SqlStates.FEATURE_NOT_SUPPORTED, "fast-path function calls are not supported");
        };
    in.requireEnd();
    return request;
  }

  private static BindParameters decodeBind(FieldReader in) {
    String portal = in.readString();
    String statementName = in.readString();
    List<Integer> formats = readIntegers(in, in::readUint16);
    List<byte @Nullable []> values = new ArrayList<>();
    for (int remainingCount = in.readUint16(); remainingCount > 0; remainingCount--) {
      int length = in.readInt32();
      values.add(length == -1 ? null : in.readBytes(length));
    }
    List<Integer> resultFormats = readIntegers(in, in::readUint16);
    return new BindParameters(
        portal, statementName, Collections.unmodifiableList(values), formats, resultFormats);
  }

  private static List<Integer> readIntegers(FieldReader in, IntSupplier elementReader) {
    Integer[] integers = new Integer[in.readUint16()];
    Arrays.setAll(integers, _ -> elementReader.getAsInt());
    return List.of(integers);
  }

  private static boolean readIsPortal(FieldReader in, String messageName) {
    int kind = in.readInt8();
    if (kind != 'P' && kind != 'S') {
      throw new ClientErrorException(
          SqlStates.PROTOCOL_VIOLATION, "invalid " + messageName + " message subtype " + kind);
    }
    return kind == 'P';
  }
}
