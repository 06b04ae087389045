package io.seqgate.sql.execution;

import java.util.List;

/** Keeps the rows for which all {@code conditions} are true. They are evaluated in order. */
public record Filter(SlotSource input, List<BoundExpression> conditions) implements SlotSource {
  /** Returns {@code input} itself if there are no conditions. */
  public static SlotSource of(SlotSource input, List<BoundExpression> conditions) {
    return conditions.isEmpty() ? input : new Filter(input, conditions);
  }

  @Override
  public SlotIterator open(Frame frame) {
    SlotIterator rows = input.open(frame);
    return () -> {
      while (rows.next()) {
        if (matchesCurrentRow(frame)) {
          return true;
        }
      }
      return false;
    };
  }

  private boolean matchesCurrentRow(Frame frame) {
    for (int i = 0; i < conditions.size(); i++) {
      if (!conditions.get(i).isTrue(frame)) {
        return false;
      }
    }
    return true;
  }
}
