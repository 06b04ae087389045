package io.seqgate.sql.analyzer;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SubqueryScan;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * An analyzed query, with the operator that produces its rows.
 *
 * @param outputs the expression that determines each column's type. The type of a literal or a
 *     parameter may still be unknown.
 */
record BoundQuery(List<String> columnNames, List<BoundExpression> outputs, RowSource root) {
  List<Type> listColumnTypes() {
    return BoundExpression.listTypes(outputs);
  }

  List<Column> listColumns() {
    List<Column> columns = new ArrayList<>(columnNames.size());
    for (int i = 0; i < columnNames.size(); i++) {
      columns.add(new Column(columnNames.get(i), outputs.get(i).type));
    }
    return List.copyOf(columns);
  }

  BoundQuery withRoot(RowSource newRoot) {
    return new BoundQuery(columnNames, outputs, newRoot);
  }

  /** Resolves the columns of unknown type to text. This does not change any value. */
  BoundQuery resolveUnknownTypes(TypeCoercer coercions) {
    List<BoundExpression> resolvedOutputs = new ArrayList<>(outputs);
    resolvedOutputs.replaceAll(coercions::resolveUnknownType);
    return new BoundQuery(columnNames, resolvedOutputs, root);
  }

  BoundQuery coerceColumns(List<Type> types, AnalysisContext analysis) {
    if (types.equals(listColumnTypes())) {
      return this;
    }
    int slot = analysis.allocateSlot();
    List<BoundExpression> coercedOutputs = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      BoundExpression output = outputs.get(i);
      BoundExpression value =
          output.type == Type.UNKNOWN ? output : ColumnReference.ofElement(slot, i, "", output);
      coercedOutputs.add(new TypeCoercer(analysis).coerceToType(value, types.get(i)));
    }
    return new BoundQuery(
        columnNames, coercedOutputs, new Project(new SubqueryScan(root, slot), coercedOutputs));
  }
}
