package io.seqgate.sql.execution;

/**
 * A FULL JOIN: the rows of the left join, followed by the right rows that match no left row.
 *
 * @param leftMatches produces the left rows that match the current right row
 */
public record FullJoin(
    SlotSource leftJoin, SlotSource right, SlotSource leftMatches, SlotSet leftSlots)
    implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    SlotIterator leftJoinRows = leftJoin.open(frame);
    SlotIterator rightRows = right.open(frame);
    return new SlotIterator() {
      private boolean isLeftJoinDone;

      @Override
      public boolean next() {
        if (!isLeftJoinDone && leftJoinRows.next()) {
          return true;
        }
        isLeftJoinDone = true;
        while (rightRows.next()) {
          if (!leftMatches.open(frame).next()) {
            frame.clearSlots(leftSlots);
            return true;
          }
        }
        return false;
      }
    };
  }
}
