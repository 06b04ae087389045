package io.seqgate.pgwire.backend;

import java.util.List;
import java.util.function.IntPredicate;

/**
 * Receives the responses of a {@link Session}. They are encoded immediately, so only the
 * connection's event loop may call it.
 */
public interface ResponseSink {
  /**
   * Completes the current request. Call it last, because the next request may start before it
   * returns.
   */
  void completeRequest();

  /** Fails the current request. An unfinished row is discarded. */
  void failRequest(ErrorFields error);

  /** Sends a FATAL error and closes the connection, during a request or between two. */
  void terminate(ErrorFields error);

  /** Sends a notice whose severity is, for example, {@code NOTICE} or {@code WARNING}. */
  void writeNotice(String severity, ErrorFields notice);

  void writeParameterStatus(String name, String value);

  void writeParameterDescription(List<Integer> typeOids);

  /** Sends a RowDescription. {@code isBinary} is tested with each column's index, from 0. */
  void writeRowDescription(List<ColumnDescription> columns, IntPredicate isBinary);

  void writeNoData();

  /** Begins a DataRow. Exactly {@code columnCount} values must follow, and then {@link #endRow}. */
  void beginRow(int columnCount);

  void writeNull();

  /** Writes an integer in text format. */
  void writeIntegerAsText(long value);

  /** Writes an integer of 1, 2, 4 or 8 bytes in binary format. */
  void writeBinaryInteger(long value, int byteCount);

  void writeText(String value);

  void writeBytes(byte[] value);

  void endRow();

  void writeCommandComplete(String tag);

  /** Sends a command tag that ends in a row count, such as {@code SELECT 3}. */
  void writeCommandComplete(String tag, long rowCount);

  void writeEmptyQueryResponse();

  void writePortalSuspended();

  /**
   * Returns whether the client has stopped reading. If so, produce no more rows until {@link
   * Session#resume}.
   */
  boolean isBackpressured();

  /** During an Execute, returns whether the next message is a Sync that has already arrived. */
  boolean isSyncNext();

  /**
   * During an Execute, returns how many repetitions of the same Bind and Execute, with or without a
   * Describe between them, have already arrived directly after it.
   */
  int getQueuedRepeatCount();
}
