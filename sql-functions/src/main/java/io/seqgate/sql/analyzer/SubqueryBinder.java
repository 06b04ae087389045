package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.CandidateRows;
import io.seqgate.sql.execution.Frame;
import io.seqgate.sql.execution.MemoryTracker;
import io.seqgate.sql.execution.ResultCache;
import io.seqgate.sql.execution.RowIterator;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SpoolScan;
import io.seqgate.sql.execution.With;
import io.seqgate.sql.type.RecordValue;
import io.seqgate.sql.type.SizeLimits;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Binds a query inside an expression. Its result is cached until an outer row that it reads
 * changes.
 */
record SubqueryBinder(AnalysisContext analysis, AnalysisContext.BoundPart<BoundQuery> part) {
  SubqueryBinder(ExpressionBinder binder, Query query) {
    this(
        binder.analysis(),
        binder
            .analysis()
            .bindPart(
                () -> new QueryBinder(binder.analysis()).bindNestedQuery(query, binder.scope())));
  }

  static BoundExpression bindSubquery(ExpressionBinder binder, Expression.Subquery subquery) {
    AnalysisContext analysis = binder.analysis();
    SubqueryBinder subqueryBinder =
        subquery.kind() == Expression.Subquery.Kind.EXISTS
            ? new SubqueryBinder(
                analysis,
                analysis.bindPart(() ->
                    new QueryBinder(analysis).bindExistsQuery(subquery.query(), binder.scope())))
            : new SubqueryBinder(binder, subquery.query());
    return subqueryBinder.bindAsValue(subquery.kind());
  }

  /**
   * Returns whether the subquery reads a column of an outer query. Reading an outer WITH query does
   * not count.
   */
  boolean isCorrelated() {
    return !part.outerReads().stream().allMatch(WithQuery::isReference);
  }

  List<Type> listColumnTypes() {
    return part.value().listColumnTypes();
  }

  private BoundExpression bindAsValue(Expression.Subquery.Kind kind) {
    RowSource source = part.value().root();
    return switch (kind) {
      case EXISTS -> newCachedExpression(Type.BOOL, frame -> source.open(frame).next() != null);
      case SCALAR ->
          newCachedExpression(
              getSingleColumnType(),
              frame -> {
                @Nullable Object[] row = fetchOnlyRow(source, frame);
                return row == null ? null : row[0];
              });
      case ARRAY -> {
        int reservationSlot = analysis.allocateSlot();
        yield newCachedExpression(
            getSingleColumnType().getArrayType(),
            frame -> {
              List<@Nullable Object[]> rows =
                  source.toList(frame, frame.newReservation(reservationSlot));
              List<@Nullable Object> elements =
                  new ArrayList<>(SizeLimits.checkArrayLength(rows.size()));
              rows.forEach(row -> elements.add(row[0]));
              return elements;
            });
      }
    };
  }

  private Type getSingleColumnType() {
    if (listColumnTypes().size() != 1) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "subquery must return only one column");
    }
    return listColumnTypes().getFirst();
  }

  BoundExpression bindAsRow() {
    RowSource source = part.value().root();
    List<Type> types = listColumnTypes();
    return newCachedExpression(
        Type.RECORD,
        frame -> {
          @Nullable Object[] row = fetchOnlyRow(source, frame);
          return row == null ? null : new RecordValue(types, Arrays.asList(row));
        });
  }

  /** Returns an expression that evaluates to a {@link CandidateRows}. */
  BoundExpression bindAsCandidateRows(CandidateRows.RowComparison comparison) {
    RowSource source = part.value().root();
    int reservationSlot = analysis.allocateSlot();
    return newCachedExpression(
        Type.RECORD,
        frame -> {
          MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
          List<@Nullable Object[]> rows = source.toList(frame, reservation);
          reservation.addBytes(rows.size() * MemoryTracker.HASH_ENTRY_BYTES);
          return new CandidateRows(comparison, rows.size(), rows::get, true);
        });
  }

  /**
   * Returns the result of {@code comparison}, for which rows are read only as needed. The rows of
   * an uncorrelated subquery are buffered for later evaluations.
   */
  BoundExpression bindAsRowByRowComparison(CandidateRows.RowComparison comparison) {
    int spoolSlot = analysis.allocateSlot();
    RowSource source = part.value().root();
    RowSource spoolScan = new SpoolScan(spoolSlot);
    RowSource with = new With(source, spoolScan, spoolSlot, analysis.allocateSlot());
    BoundExpression spoolOpener = newCachedExpression(Type.RECORD, with::open);
    boolean isCorrelated = isCorrelated();
    return BoundExpression.of(
        Type.BOOL,
        comparison.isAll() ? "ALL" : "ANY",
        List.of(comparison.condition(), spoolOpener),
        frame -> {
          if (!isCorrelated) {
            spoolOpener.evaluate(frame);
          }
          RowIterator rows = (isCorrelated ? source : spoolScan).open(frame);
          return comparison.scanRows(Integer.MAX_VALUE, _ -> rows.next(), frame);
        });
  }

  /**
   * {@code evaluator} becomes part of a cached plan, so it must not capture this binder, which
   * would retain the analysis state.
   */
  private BoundExpression newCachedExpression(
      Type type, Function<Frame, @Nullable Object> evaluator) {
    ResultCache<@Nullable Object> cache =
        new ResultCache<>(
            analysis.allocateSlot(), part.getDependencies(), part.isVolatile() && isCorrelated());
    int traits =
        BoundExpression.FALLIBLE
            | BoundExpression.SUBQUERY
            | (part.isVolatile() ? BoundExpression.VOLATILE : 0);
    return new BoundExpression.Construct(
        type, cache, part.outerReads(), traits, frame -> cache.getOrCompute(frame, evaluator));
  }

  private static @Nullable Object @Nullable [] fetchOnlyRow(RowSource source, Frame frame) {
    RowIterator rows = source.open(frame);
    @Nullable Object[] row = rows.next();
    if (row != null && rows.next() != null) {
      throw new SqlException(
          SqlState.CARDINALITY_VIOLATION,
          "more than one row returned by a subquery used as an expression");
    }
    return row;
  }
}
