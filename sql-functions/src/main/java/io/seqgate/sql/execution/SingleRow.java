package io.seqgate.sql.execution;

/** Produces one row with no columns: the input of a SELECT that has no FROM clause. */
public record SingleRow() implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    return new SlotIterator() {
      private boolean isConsumed;

      @Override
      public boolean next() {
        boolean isFirst = !isConsumed;
        isConsumed = true;
        return isFirst;
      }
    };
  }
}
