package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Frame;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.type.RecordValue;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Binds array and row constructors, subscripts, slices and field selections. */
record CompositeBinder(ExpressionBinder binder) {
  /**
   * Only a recursive query can nest records more deeply, and formatting them would overflow the
   * stack.
   */
  private static final int MAX_RECORD_DEPTH = 100;

  BoundExpression bindArrayConstructor(Expression.ArrayConstructor array) {
    if (array.elements().isEmpty()) {
      throw new SqlException(
              SqlState.INDETERMINATE_DATATYPE, "cannot determine type of empty array")
          .withHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].");
    }
    List<BoundExpression> elements =
        binder.getCoercer().coerceToCommonType("ARRAY", binder.bindExpressions(array.elements()));
    return newArrayConstructor(elements.getFirst().type.getArrayType(), elements);
  }

  static BoundExpression newArrayConstructor(Type type, List<BoundExpression> elements) {
    return BoundExpression.of(type, "ARRAY", elements, frame -> evaluateElements(elements, frame));
  }

  private static List<@Nullable Object> evaluateElements(
      List<BoundExpression> elements, Frame frame) {
    List<@Nullable Object> values = Arrays.asList(BoundExpression.evaluateAll(elements, frame));
    frame.trackValueSize(elements, values);
    checkDepth(values, MAX_RECORD_DEPTH);
    return values;
  }

  private static void checkDepth(List<?> values, int remainingDepth) {
    if (remainingDepth == 0) {
      throw new SqlException(SqlState.STATEMENT_TOO_COMPLEX, "record is nested too deeply")
          .withDetail("The maximum depth is " + MAX_RECORD_DEPTH + ".");
    }
    for (Object value : values) {
      if (value instanceof RecordValue record) {
        checkDepth(record.fields(), remainingDepth - 1);
      } else if (value instanceof List<?> array) {
        checkDepth(array, remainingDepth - 1);
      }
    }
  }

  BoundExpression bindRowConstructor(Expression.RowConstructor row) {
    List<BoundExpression> fields = new ArrayList<>();
    for (Expression field : row.fields()) {
      if (field instanceof Expression.Star star) {
        binder
            .scope()
            .expandStar(star.qualifiers())
            .forEach(column -> fields.add(column.expression().get()));
      } else {
        fields.add(binder.getCoercer().resolveUnknownType(binder.bindExpression(field)));
      }
      AnalysisContext.checkColumnCount(fields.size());
    }
    return newRowConstructor(fields, i -> "f" + (i + 1), false);
  }

  static BoundExpression newWholeRowReference(List<Scope.NamedColumn> columns) {
    List<BoundExpression> fields =
        columns.stream().map(column -> column.expression().get()).toList();
    return newRowConstructor(fields, i -> columns.get(i).name(), true);
  }

  /** A whole-row reference to the unmatched side of an outer join is NULL, not a row of NULLs. */
  private static BoundExpression newRowConstructor(
      List<BoundExpression> fields, IntFunction<String> fieldNamer, boolean isWholeRow) {
    List<Type> types = BoundExpression.listTypes(fields);
    List<Column> columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> new Column(fieldNamer.apply(i), types.get(i)))
            .toList();
    int[] rowSlots = isWholeRow ? SlotSet.collectReferencedBy(fields).toArray() : new int[0];
    BoundExpression.Evaluator evaluator =
        frame ->
            rowSlots.length == 1 && frame.slots[rowSlots[0]] == null
                ? null
                : new RecordValue(types, evaluateElements(fields, frame));
    return new BoundExpression.Construct(
        Type.RECORD, "ROW", fields, BoundExpression.FALLIBLE, evaluator) {
      @Override
      public List<Column> getFields() {
        return columns;
      }
    };
  }

  /** Selects the field called {@code name}, or the record itself if {@code name} is null. */
  static BoundExpression selectField(BoundExpression record, @Nullable String name) {
    if (record.type != Type.RECORD) {
      throw new SqlException(
          SqlState.WRONG_OBJECT_TYPE,
          name == null
              ? "type " + record.type + " is not composite"
              : "column notation .%s applied to type %s, which is not a composite type"
                  .formatted(name, record.type));
    }
    if (name == null) {
      return record;
    }
    for (int i = 0; i < record.getFields().size(); i++) {
      if (record.getFields().get(i).name().equals(name)) {
        return selectFieldAt(record, i, record.getFields().get(i).type());
      }
    }
    throw new SqlException(
        SqlState.UNDEFINED_COLUMN,
        "could not identify column \"" + name + "\" in record data type");
  }

  static BoundExpression selectFieldAt(BoundExpression record, int index, Type type) {
    return new BoundExpression.Construct(
        type,
        index,
        List.of(record),
        0,
        frame -> {
          if (!(record.evaluate(frame) instanceof RecordValue value)) {
            return null;
          }
          // A UNION can produce records whose field types differ from those of its first branch.
          if (index >= value.types().size() || value.types().get(index) != type) {
            throw new SqlException(
                SqlState.DATATYPE_MISMATCH,
                "record has no field of type " + type + " at position " + (index + 1));
          }
          return value.fields().get(index);
        });
  }

  BoundExpression bindSubscript(Expression.Subscript subscript) {
    BoundExpression array = binder.bindExpression(subscript.array());
    BoundExpression index = bindIndex(subscript.index(), 0);
    if (array.type == Type.NAME) {
      return newNameSubscript(array, index);
    }
    checkArray(array);
    int firstIndex = array.type.getLowerBound();
    return BoundExpression.of(
        array.type.getElementType(),
        "[]",
        List.of(array, index),
        frame ->
            array.evaluate(frame) instanceof List<?> elements
                    && index.evaluate(frame) instanceof Long position
                    && position >= firstIndex
                    && position - firstIndex < elements.size()
                ? elements.get((int) (position - firstIndex))
                : null);
  }

  BoundExpression bindSlice(Expression.Slice slice) {
    BoundExpression array = binder.bindExpression(slice.array());
    checkArray(array);
    BoundExpression lowerBound = bindIndex(slice.lowerBound(), Integer.MIN_VALUE);
    BoundExpression upperBound = bindIndex(slice.upperBound(), Integer.MAX_VALUE);
    int firstIndex = array.type.getLowerBound();
    return BoundExpression.of(
        array.type.getElementType().getArrayType(),
        "[:]",
        List.of(array, lowerBound, upperBound),
        frame -> {
          if (array.evaluate(frame) instanceof List<?> elements
              && lowerBound.evaluate(frame) instanceof Long lowerIndex
              && upperBound.evaluate(frame) instanceof Long upperIndex) {
            long start = Math.max(lowerIndex - firstIndex, 0);
            long end = Math.min(upperIndex - firstIndex + 1, elements.size());
            return start < end ? elements.subList((int) start, (int) end) : List.of();
          }
          return null;
        });
  }

  /** In PostgreSQL, a value of type name can be subscripted as a zero-based array of "char". */
  private static BoundExpression newNameSubscript(BoundExpression name, BoundExpression index) {
    return BoundExpression.of(
        Type.CHAR,
        "[]",
        List.of(name, index),
        frame ->
            name.evaluate(frame) instanceof String text
                    && index.evaluate(frame) instanceof Long position
                    && position >= 0
                ? Type.CHAR.parseText(
                    text.substring((int) Math.min(position, text.length())), frame.getContext())
                : null);
  }

  private static void checkArray(BoundExpression array) {
    if (!array.type.isArray()) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH,
          "cannot subscript type " + array.type + " because it does not support subscripting");
    }
  }

  private BoundExpression bindIndex(@Nullable Expression index, long defaultIndex) {
    return index == null
        ? new BoundExpression.Constant(Type.INT4, defaultIndex, 0)
        : binder.bindWithType(Type.INT4, "an array subscript", index);
  }
}
