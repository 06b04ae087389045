package io.seqgate.sql.execution;

import java.util.List;

/** Evaluates {@code targets}, from left to right, for each row of {@code input}. */
public record Project(SlotSource input, List<BoundExpression> targets) implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    SlotIterator rows = input.open(frame);
    return () -> rows.next() ? BoundExpression.evaluateAll(targets, frame) : null;
  }
}
