package io.seqgate.pgwire.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.seqgate.pgwire.backend.ColumnDescription;
import io.seqgate.pgwire.backend.ErrorFields;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Encodes backend messages into a buffer. Each consists of a type byte, an int32 length that
 * includes itself, and its fields. Confined to the connection's event loop.
 */
public class MessageWriter {
  private static final int NO_MESSAGE = -1;
  private static final int NO_TYPE_MODIFIER = -1;

  private final ByteArrayBuilder out = new ByteArrayBuilder();
  private int messageStart = NO_MESSAGE;

  /** Returns the number of bytes that can be drained, which is 0 while a row is unfinished. */
  public final int size() {
    return messageStart == NO_MESSAGE ? out.size() : 0;
  }

  /** Moves the encoded messages into new buffers. Call it only if {@link #size} is positive. */
  public final void drain(ByteBufAllocator allocator, Consumer<ByteBuf> consumer) {
    out.drain(allocator, consumer);
  }

  /** Releases unused capacity. Call it if the encoded messages will not be drained soon. */
  public final void trimToSize() {
    out.trimToSize();
  }

  /** Writes a message that has no fields. */
  public final void writeEmptyMessage(char type) {
    beginMessage(type);
    endMessage();
  }

  /** {@code R}: an int32 authentication code, then the payload for that code. */
  public final void writeAuthentication(int code, String payload) {
    beginMessage('R').appendInt32(code).appendText(payload);
    endMessage();
  }

  /** {@code v}: int32 version, int32 count, a string for each unrecognized extension. */
  public final void writeNegotiateProtocolVersion(int version, List<String> extensions) {
    beginMessage('v').appendInt32(version).appendInt32(extensions.size());
    extensions.forEach(this::writeString);
    endMessage();
  }

  /** {@code K}: int32 process id, then the bytes of the cancel secret. */
  public final void writeBackendKeyData(int processId, byte[] secret) {
    beginMessage('K').appendInt32(processId).appendBytes(secret);
    endMessage();
  }

  /** {@code Z}: the transaction status byte. */
  public final void writeReadyForQuery(char transactionStatus) {
    beginMessage('Z').appendInt8(transactionStatus);
    endMessage();
  }

  /** {@code E}, or {@code N} for a notice: a code byte and a string for each field, then zero. */
  public final void writeErrorOrNotice(char type, String severity, ErrorFields errorFields) {
    if (messageStart != NO_MESSAGE) {
      out.truncate(messageStart);
    }
    beginMessage(type);
    writeErrorField('S', severity);
    writeErrorField('V', severity);
    writeErrorField('C', errorFields.sqlState());
    writeErrorField('M', errorFields.message());
    writeErrorField('D', errorFields.detail());
    writeErrorField('H', errorFields.hint());
    writeErrorField(
        'P', errorFields.position() > 0 ? Integer.toString(errorFields.position()) : null);
    out.appendInt8(0);
    endMessage();
  }

  /** {@code S}: string name, string value. */
  public final void writeParameterStatus(String name, String value) {
    beginMessage('S');
    writeString(name);
    writeString(value);
    endMessage();
  }

  /** {@code t}: int16 count, an int32 type OID for each parameter. */
  public final void writeParameterDescription(List<Integer> typeOids) {
    beginMessage('t').appendInt16(typeOids.size());
    typeOids.forEach(out::appendInt32);
    endMessage();
  }

  /**
   * {@code T}: int16 count; each has a name, table, column number, type, size, modifier, format.
   */
  public final void writeRowDescription(List<ColumnDescription> columns, IntPredicate isBinary) {
    beginMessage('T').appendInt16(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      ColumnDescription column = columns.get(i);
      writeString(column.name());
      out.appendInt32(0).appendInt16(0);
      out.appendInt32(column.typeOid())
          .appendInt16(column.typeSize())
          .appendInt32(NO_TYPE_MODIFIER);
      out.appendInt16(isBinary.test(i) ? 1 : 0);
    }
    endMessage();
  }

  public final void writeNoData() {
    writeEmptyMessage('n');
  }

  /**
   * {@code D}: int16 count; each value has an int32 length, which is -1 for NULL, and its bytes.
   */
  public final void beginRow(int columnCount) {
    beginMessage('D').appendInt16(columnCount);
  }

  public final void writeNull() {
    out.appendInt32(-1);
  }

  public final void writeIntegerAsText(long value) {
    int lengthOffset = out.size();
    out.appendInt32(0).appendDecimal(value);
    endValue(lengthOffset);
  }

  public final void writeBinaryInteger(long value, int byteCount) {
    out.appendInt32(byteCount);
    for (int i = byteCount - 1; i >= 0; i--) {
      out.appendInt8((int) (value >> (i * Byte.SIZE)));
    }
  }

  public final void writeText(String value) {
    int lengthOffset = out.size();
    out.appendInt32(0).appendText(value);
    endValue(lengthOffset);
  }

  public final void writeBytes(byte[] value) {
    out.appendInt32(value.length).appendBytes(value);
  }

  public final void endRow() {
    endMessage();
  }

  /** {@code C}: string tag. */
  public final void writeCommandComplete(String tag) {
    beginMessage('C');
    writeString(tag);
    endMessage();
  }

  public final void writeCommandComplete(String tag, long rowCount) {
    beginMessage('C').appendText(tag).appendInt8(' ').appendDecimal(rowCount).appendInt8(0);
    endMessage();
  }

  public final void writeEmptyQueryResponse() {
    writeEmptyMessage('I');
  }

  public final void writePortalSuspended() {
    writeEmptyMessage('s');
  }

  private ByteArrayBuilder beginMessage(char type) {
    messageStart = out.size();
    return out.appendInt8(type).appendInt32(0);
  }

  private void endMessage() {
    out.setInt32(messageStart + 1, out.size() - messageStart - 1);
    messageStart = NO_MESSAGE;
  }

  private void endValue(int lengthOffset) {
    out.setInt32(lengthOffset, out.size() - lengthOffset - Integer.BYTES);
  }

  private void writeErrorField(char code, @Nullable String value) {
    if (value != null) {
      out.appendInt8(code);
      // An error message may quote the client's bytes, and a null byte among them would terminate
      // the field.
      writeString(value.replace('\0', '\uFFFD'));
    }
  }

  private void writeString(String value) {
    out.appendText(value).appendInt8(0);
  }
}
