package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.Concat;
import io.seqgate.sql.execution.Distinct;
import io.seqgate.sql.execution.IntersectOrExcept;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.type.Cast;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;

/** Binds UNION, INTERSECT and EXCEPT. */
final class SetOperationBinder {
  private SetOperationBinder() {}

  static BoundQuery bindSetOperation(
      Query.SetOperation operation, BoundQuery left, BoundQuery right, AnalysisContext analysis) {
    List<Type> types = resolveCommonTypes(operation, left, right);
    BoundQuery coercedLeft = left.coerceColumns(types, analysis);
    RowSource coercedRight = right.coerceColumns(types, analysis).root();
    KeyColumns keys = KeyColumns.of(types);
    return coercedLeft.withRoot(
        switch (operation.kind()) {
          case UNION ->
              applyDistinct(
                  operation, new Concat(List.of(coercedLeft.root(), coercedRight)), keys, analysis);
          case INTERSECT, EXCEPT ->
              new IntersectOrExcept(
                  applyDistinct(operation, coercedLeft.root(), keys, analysis),
                  coercedRight,
                  keys,
                  operation.kind() == Query.SetOperation.Kind.INTERSECT,
                  analysis.allocateSlot());
        });
  }

  static List<Type> resolveCommonTypes(
      Query.SetOperation operation, BoundQuery left, BoundQuery right) {
    String construct = operation.kind().name();
    if (left.outputs().size() != right.outputs().size()) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR,
          "each " + construct + " query must have the same number of columns");
    }
    List<Type> types = new ArrayList<>();
    for (int i = 0; i < left.outputs().size(); i++) {
      List<Type> columnTypes = List.of(left.outputs().get(i).type, right.outputs().get(i).type);
      types.add(Cast.resolveCommonType(construct, columnTypes));
    }
    return types;
  }

  private static RowSource applyDistinct(
      Query.SetOperation operation, RowSource rows, KeyColumns keys, AnalysisContext analysis) {
    return operation.all() ? rows : new Distinct(rows, keys, analysis.allocateSlot());
  }
}
