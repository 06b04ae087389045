package io.seqgate.sql.execution;

import java.util.BitSet;
import java.util.List;

/** An immutable set of slot indexes of a {@link Frame}. */
public final class SlotSet {
  public static final SlotSet EMPTY = new SlotSet(new BitSet(0));

  private final BitSet bits;

  private SlotSet(BitSet bits) {
    this.bits = bits;
  }

  public static SlotSet of(int slot) {
    BitSet bits = new BitSet();
    bits.set(slot);
    return new SlotSet(bits);
  }

  public static SlotSet collectReferencedBy(List<BoundExpression> expressions) {
    SlotSet slots = EMPTY;
    for (BoundExpression expression : expressions) {
      slots = slots.union(expression.referencedSlots);
    }
    return slots;
  }

  public SlotSet union(SlotSet other) {
    if (isEmpty() || other.isEmpty()) {
      return isEmpty() ? other : this;
    }
    BitSet union = (BitSet) bits.clone();
    union.or(other.bits);
    return union.equals(bits) ? this : new SlotSet(union);
  }

  public SlotSet difference(SlotSet other) {
    BitSet remaining = (BitSet) bits.clone();
    remaining.andNot(other.bits);
    return new SlotSet(remaining);
  }

  public boolean isEmpty() {
    return bits.isEmpty();
  }

  public boolean overlaps(SlotSet other) {
    return bits.intersects(other.bits);
  }

  public boolean isSubsetOf(SlotSet other) {
    return difference(other).isEmpty();
  }

  /** Returns whether this set contains a slot that is lower than {@code slot}. */
  public boolean hasSlotBelow(int slot) {
    return !isEmpty() && bits.nextSetBit(0) < slot;
  }

  int size() {
    return bits.cardinality();
  }

  /** Returns the lowest slot that is at least {@code minSlot}, or -1 if there is none. */
  int findNext(int minSlot) {
    return bits.nextSetBit(minSlot);
  }

  public int[] toArray() {
    return bits.stream().toArray();
  }
}
