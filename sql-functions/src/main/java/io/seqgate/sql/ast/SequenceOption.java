package io.seqgate.sql.ast;

import org.jspecify.annotations.Nullable;

/**
 * An option of CREATE SEQUENCE or ALTER SEQUENCE. Options keep their source order and duplicates.
 */
public sealed interface SequenceOption {
  int position();

  /**
   * An option that takes a number.
   *
   * @param number the number as text, which is not necessarily a valid bigint; null for NO
   *     MINVALUE, NO MAXVALUE, RESTART without a value, and BLOCK SIZE DEFAULT
   */
  record Numeric(Kind kind, @Nullable String number, int position) implements SequenceOption {
    /** The option's keyword. */
    public enum Kind {
      INCREMENT,
      MINVALUE,
      MAXVALUE,
      START,
      RESTART,
      CACHE,
      BLOCK_SIZE
    }
  }

  /** AS, which sets the sequence's data type. */
  record As(TypeName type, int position) implements SequenceOption {}

  /** CYCLE or NO CYCLE. */
  record Cycle(boolean cycle, int position) implements SequenceOption {}

  /** ORDER or NO ORDER. */
  record Ordered(boolean ordered, int position) implements SequenceOption {}

  /** OWNED BY a column, or OWNED BY NONE. */
  record OwnedBy(int position) implements SequenceOption {}
}
