package io.seqgate.sql.execution;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows on the right side of IN, ANY or ALL. An equality search scans them the first time, and
 * builds a hash index the second time. Confined to the thread that runs the statement.
 */
public final class CandidateRows {
  private static final int MAX_UNINDEXED_ROWS = 8;

  /**
   * The comparison to apply to each row.
   *
   * @param operands the slots from which {@code condition} reads the row's values
   * @param isAll true for ALL, false for IN and ANY
   */
  public record RowComparison(
      BoundExpression condition, List<BoundExpression.SlotReference> operands, boolean isAll) {
    /**
     * Compares with up to {@code maxRowCount} rows, until {@code rowGetter} returns null or a row
     * decides the result.
     */
    public @Nullable Boolean scanRows(
        int maxRowCount, IntFunction<@Nullable Object @Nullable []> rowGetter, Frame frame) {
      Boolean result = isAll;
      @Nullable Object[] row;
      for (int i = 0; i < maxRowCount && (row = rowGetter.apply(i)) != null; i++) {
        loadRow(row, frame);
        Boolean rowResult = (Boolean) condition.evaluate(frame);
        if (rowResult == null) {
          result = null;
        } else if (rowResult != isAll) {
          return rowResult;
        }
      }
      return result;
    }

    private void loadRow(@Nullable Object[] row, Frame frame) {
      for (int i = 0; i < operands.size(); i++) {
        frame.slots[operands.get(i).slot] = row[i];
      }
    }
  }

  private final RowComparison comparison;
  private final int rowCount;
  private final IntFunction<@Nullable Object[]> rowGetter;
  private final boolean isIndexable;
  private long searchCount;
  private @Nullable HashIndex index;

  public CandidateRows(
      RowComparison comparison,
      int rowCount,
      IntFunction<@Nullable Object[]> rowGetter,
      boolean isIndexable) {
    this.isIndexable = isIndexable && rowCount > MAX_UNINDEXED_ROWS && !comparison.isAll();
    this.comparison = comparison;
    this.rowCount = rowCount;
    this.rowGetter = rowGetter;
  }

  public boolean isEmpty() {
    return rowCount == 0;
  }

  public @Nullable Boolean evaluateComparison(Frame frame) {
    if (isIndexable && ++searchCount == 2) {
      List<BoundExpression> conjuncts = LogicalOperation.listConjuncts(comparison.condition());
      if (conjuncts.stream()
          .allMatch(conjunct -> conjunct instanceof Invocation call && call.isEquality())) {
        index = new HashIndex(conjuncts, frame);
      }
    }
    return index == null
        ? comparison.scanRows(rowCount, rowGetter, frame)
        : index.evaluateComparison(frame);
  }

  /**
   * Rows that contain a NULL are kept outside the index and scanned, because they can make the
   * result unknown.
   */
  private final class HashIndex {
    private final List<BoundExpression> probeKeys;
    private final KeyColumns keyColumns;
    private final Set<Object> nonNullKeys = new HashSet<>();
    private final List<@Nullable Object[]> rowsWithNulls = new ArrayList<>();

    HashIndex(List<BoundExpression> equalities, Frame frame) {
      probeKeys = equalities.stream().map(equality -> equality.operands.get(0)).toList();
      keyColumns = KeyColumns.of(BoundExpression.listTypes(probeKeys));
      List<BoundExpression> buildKeys =
          equalities.stream().map(equality -> equality.operands.get(1)).toList();
      for (int i = 0; i < rowCount; i++) {
        comparison.loadRow(rowGetter.apply(i), frame);
        List<@Nullable Object> key =
            keyColumns.toHashKey(BoundExpression.evaluateAll(buildKeys, frame));
        if (key.contains(null)) {
          rowsWithNulls.add(rowGetter.apply(i));
        } else {
          nonNullKeys.add(key);
        }
      }
    }

    @Nullable Boolean evaluateComparison(Frame frame) {
      List<@Nullable Object> key =
          keyColumns.toHashKey(BoundExpression.evaluateAll(probeKeys, frame));
      if (key.contains(null)) {
        return key.size() == 1 ? null : comparison.scanRows(rowCount, rowGetter, frame);
      }
      return nonNullKeys.contains(key)
          ? Boolean.TRUE
          : comparison.scanRows(rowsWithNulls.size(), rowsWithNulls::get, frame);
    }
  }
}
