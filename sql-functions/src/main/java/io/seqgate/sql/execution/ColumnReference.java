package io.seqgate.sql.execution;

import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A column of the row in a slot. */
public final class ColumnReference extends BoundExpression {
  public final int slot;

  /** The index of the column. It is negative for a system column or a whole row. */
  public final int index;

  /** The qualified name of the column, for error messages. */
  public final String name;

  private final List<Column> fields;
  private final BiFunction<Object, QueryContext, @Nullable Object> getter;

  private ColumnReference(
      int slot,
      int index,
      String name,
      Type type,
      List<Column> fields,
      BiFunction<Object, QueryContext, @Nullable Object> getter) {
    super(type, List.of(slot, index), List.of(), SlotSet.of(slot), 0);
    this.slot = slot;
    this.index = index;
    this.name = name;
    this.fields = fields;
    this.getter = getter;
  }

  /**
   * References element {@code index} of a row that is an array. {@code origin} is the expression
   * that computed that element.
   */
  public static ColumnReference ofElement(
      int slot, int index, String name, BoundExpression origin) {
    return new ColumnReference(
        slot, index, name, origin.type, origin.getFields(), (row, _) -> ((Object[]) row)[index]);
  }

  @SuppressWarnings("unchecked") // The slot holds only rows of this attribute's relation.
  public static ColumnReference ofAttribute(
      int slot, int index, String name, Relation.Attribute<?> attribute) {
    return new ColumnReference(
        slot,
        index,
        name,
        attribute.type(),
        List.of(),
        ((Relation.Attribute<Object>) attribute).getter());
  }

  /** References a whole slot, in order to record a dependency on it. */
  public static ColumnReference ofWholeRow(int slot) {
    return new ColumnReference(slot, -1, "", Type.RECORD, List.of(), (row, _) -> row);
  }

  @Override
  public @Nullable Object evaluate(Frame frame) {
    Object row = frame.slots[slot];
    return row == null ? null : getter.apply(row, frame.getContext());
  }

  @Override
  public List<Column> getFields() {
    return fields;
  }
}
