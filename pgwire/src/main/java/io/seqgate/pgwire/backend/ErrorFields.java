package io.seqgate.pgwire.backend;

import org.jspecify.annotations.Nullable;

/**
 * The fields of an ErrorResponse or a NoticeResponse.
 *
 * @param position the position in the query text, in characters from 1, or 0 for none
 */
public record ErrorFields(
    String sqlState, String message, @Nullable String detail, @Nullable String hint, int position) {

  public static ErrorFields of(String sqlState, String message) {
    return new ErrorFields(sqlState, message, null, null, 0);
  }

  public ErrorFields withHint(String newHint) {
    return new ErrorFields(sqlState, message, detail, newHint, position);
  }
}
