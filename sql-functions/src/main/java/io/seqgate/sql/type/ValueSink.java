package io.seqgate.sql.type;

/** The destination of values that are sent to a client. Each call writes one complete field. */
public interface ValueSink {
  void writeNull();

  /** Writes {@code text} in UTF-8. */
  void writeText(String text);

  /** Writes {@code value} as decimal digits. */
  void writeIntegerAsText(long value);

  void writeInt2(long value);

  void writeInt4(long value);

  void writeInt8(long value);

  void writeBytes(byte[] bytes);
}
