package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.AggregateCall;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.FunctionScan;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.LogicalOperation;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.WindowCall;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Binds a call of a scalar, set-returning, aggregate or window function. */
record FunctionCallBinder(ExpressionBinder binder) {
  /** The same limit as in PostgreSQL. */
  private static final int MAX_ARGUMENTS = 100;

  BoundExpression bindCall(Expression.FunctionCall call) {
    BoundExpression resolved = resolveCall(call);
    if (!(resolved instanceof Invocation invocation)) {
      return resolved;
    }

    if (call.window() != null) {
      return bindWindowFunction(call, call.window(), invocation);
    }
    return switch (invocation.routine.body()) {
      case Routine.Scalar _ -> binder.foldCall(invocation);
      case Routine.SetReturning _ -> bindSetReturningCall(invocation);
      case Routine.Aggregate _ -> bindAggregate(call, invocation);
      case Routine.Ranking _ ->
          throw newWrongFunctionKindError(
              "window function " + call.name() + " requires an OVER clause");
    };
  }

  /**
   * Binds a call that is a FROM item. A set-returning call is returned as is, for the caller to
   * scan.
   */
  BoundExpression bindInFrom(Expression.FunctionCall call) {
    try {
      BoundExpression resolved = resolveCall(call);
      return resolved instanceof Invocation invocation
              && (invocation.routine.body() instanceof Routine.Aggregate
                  || invocation.routine.body() instanceof Routine.Ranking)
          ? bindCall(call)
          : resolved;
    } catch (SqlException e) {
      throw e.withPosition(call.position());
    }
  }

  private BoundExpression resolveCall(Expression.FunctionCall call) {
    if (call.arguments().size() > MAX_ARGUMENTS) {
      throw new SqlException(
          SqlState.TOO_MANY_ARGUMENTS,
          "cannot pass more than " + MAX_ARGUMENTS + " arguments to a function");
    }
    List<@Nullable String> names = new ArrayList<>();
    List<BoundExpression> arguments = new ArrayList<>();
    for (Expression.Argument argument : call.arguments()) {
      BoundExpression value = binder.bindExpression(argument.value());
      // JDBC sends the OUT parameters of a call as arguments of type void, which are ignored.
      if (!(value instanceof BoundExpression.Parameter && value.type == Type.VOID)) {
        checkArgumentName(argument, names);
        names.add(argument.name());
        arguments.add(value);
      }
    }
    QualifiedName name = call.name();
    Type castType = arguments.size() == 1 ? Type.findByName(name.name()) : null;
    if (castType != null
        && binder.analysis().context.findRoutines(name.schema(), name.name()).isEmpty()) {
      return binder.getCoercer().coerceToType(arguments.getFirst(), castType);
    }
    Invocation invocation =
        OverloadResolver.resolveFunction(name, names, arguments, binder.analysis());
    checkAggregateClauses(call, invocation.routine.body());
    return invocation;
  }

  private static void checkArgumentName(
      Expression.Argument argument, List<@Nullable String> previousNames) {
    String name = argument.name();
    boolean followsNamedArgument = !previousNames.isEmpty() && previousNames.getLast() != null;
    if (name == null ? followsNamedArgument : previousNames.contains(name)) {
      throw new SqlException(
              SqlState.SYNTAX_ERROR,
              name == null
                  ? "positional argument cannot follow named argument"
                  : "argument name \"" + name + "\" used more than once")
          .withPosition(argument.value().position());
    }
  }

  private static void checkAggregateClauses(Expression.FunctionCall call, Routine.Body body) {
    Expression.AggregateClauses clauses = call.aggregateClauses();
    if (body instanceof Routine.Aggregate) {
      if (call.arguments().isEmpty() && !clauses.star()) {
        throw newWrongFunctionKindError(
            call.name() + "(*) must be used to call a parameterless aggregate function");
      }
      return;
    }
    String clause = null;
    if (clauses.star()) {
      clause = call.name() + "(*)";
    } else if (clauses.distinct()) {
      clause = "DISTINCT";
    } else if (!clauses.orderBy().isEmpty()) {
      clause = "ORDER BY";
    } else if (clauses.filter() != null) {
      clause = "FILTER";
    } else if (call.window() != null && !(body instanceof Routine.Ranking)) {
      clause = "OVER";
    }
    if (clause != null) {
      throw newWrongFunctionKindError(
          clause + " specified, but " + call.name() + " is not an aggregate function");
    }
  }

  private static SqlException newWrongFunctionKindError(String message) {
    return new SqlException(SqlState.WRONG_OBJECT_TYPE, message);
  }

  private BoundExpression bindAggregate(Expression.FunctionCall call, Invocation invocation) {
    GroupingBinder grouping = binder.callCollector().grouping();
    if (grouping == null) {
      throw new SqlException(
          SqlState.GROUPING_ERROR, "aggregate functions are not allowed in " + binder.clause());
    }
    AggregateCall aggregate = newAggregateCall(call.aggregateClauses(), invocation);
    if (grouping.isReferencedBy(aggregate.inputs())) {
      throw new SqlException(SqlState.GROUPING_ERROR, "aggregate function calls cannot be nested");
    }
    checkInputs(aggregate.inputs(), SqlState.GROUPING_ERROR, "aggregate");
    return grouping.addAggregate(aggregate);
  }

  private AggregateCall newAggregateCall(
      Expression.AggregateClauses clauses, Invocation invocation) {
    List<BoundExpression> inputs = new ArrayList<>(invocation.operands);
    KeyColumns orderBy = bindSortKeys(clauses.orderBy(), inputs);
    if (clauses.distinct() && inputs.size() > invocation.operands.size()) {
      throw new SqlException(
          SqlState.INVALID_COLUMN_REFERENCE,
          "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
    }
    List<BoundExpression> filter =
        binder
            .forClause("FILTER", CallCollector.NONE_ALLOWED)
            .bindConjuncts("FILTER", clauses.filter());
    return new AggregateCall(
        invocation, inputs, clauses.distinct(), orderBy, LogicalOperation.of(true, filter));
  }

  /** Binds sort keys, and appends to {@code row} those that it does not contain yet. */
  private KeyColumns bindSortKeys(List<Query.SortKey> orderBy, List<BoundExpression> row) {
    List<KeyColumns.Key> keys = new ArrayList<>();
    for (Query.SortKey key : orderBy) {
      BoundExpression value =
          binder.getCoercer().resolveUnknownType(binder.bindExpression(key.expression()));
      keys.add(
          new KeyColumns.Key(
              value.addIfAbsentTo(row), value.type, key.descending(), key.nullsFirst()));
    }
    return new KeyColumns(keys);
  }

  /**
   * Rejects inputs that depend on a later stage. Aggregates are computed first, then window
   * functions, then set-returning functions.
   */
  private void checkInputs(
      List<BoundExpression> inputs, SqlState windowErrorState, String functionKind) {
    SlotSet referencedSlots = SlotSet.collectReferencedBy(inputs);
    List<WindowCall> windows = binder.callCollector().windows();
    List<FunctionScan> setScans = binder.callCollector().setScans();
    if (windows != null
        && windows.stream()
            .anyMatch(window -> referencedSlots.overlaps(SlotSet.of(window.slot())))) {
      throw new SqlException(
          windowErrorState, functionKind + " function calls cannot contain window function calls");
    }
    if (setScans != null
        && setScans.stream().anyMatch(set -> referencedSlots.overlaps(SlotSet.of(set.slot())))) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          functionKind + " function calls cannot contain set-returning function calls");
    }
  }

  private BoundExpression bindWindowFunction(
      Expression.FunctionCall call, Expression.WindowSpecification over, Invocation invocation) {
    List<WindowCall> windows = binder.callCollector().windows();
    if (windows == null) {
      throw new SqlException(
          SqlState.WINDOWING_ERROR, "window functions are not allowed in " + binder.clause());
    }
    if (call.aggregateClauses().distinct() || !call.aggregateClauses().orderBy().isEmpty()) {
      throw SqlException.newUnsupportedError(
          "DISTINCT or ORDER BY in the arguments of a window function");
    }
    AggregateCall function = newAggregateCall(call.aggregateClauses(), invocation);
    List<BoundExpression> inputs = new ArrayList<>(function.inputs());
    KeyColumns partitionBy =
        bindSortKeys(
            over.partitionBy().stream().map(e -> new Query.SortKey(e, false, false)).toList(),
            inputs);
    KeyColumns orderBy = bindSortKeys(over.orderBy(), inputs);
    inputs.add(function.filter());
    checkInputs(inputs, SqlState.WINDOWING_ERROR, "window");
    int slot = binder.analysis().allocateSlot();
    windows.add(new WindowCall(invocation, inputs, partitionBy, orderBy, slot));
    return ColumnReference.ofElement(slot, 0, "", invocation);
  }

  /**
   * Registers a set-returning call of a select list. Such calls advance in lockstep in one scan,
   * except that a call with another set among its arguments goes into a later scan.
   */
  private BoundExpression bindSetReturningCall(Invocation invocation) {
    List<FunctionScan> setScans = binder.callCollector().setScans();
    if (setScans == null) {
      String clauseName =
          Objects.requireNonNullElse(binder.callCollector().setsForbiddenBy(), binder.clause());
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "set-returning functions are not allowed in " + clauseName);
    }
    int scanIndex = setScans.size();
    while (scanIndex > 0
        && !invocation.referencedSlots.overlaps(SlotSet.of(setScans.get(scanIndex - 1).slot()))) {
      scanIndex--;
    }
    if (scanIndex == setScans.size()) {
      setScans.add(new FunctionScan(new ArrayList<>(), binder.analysis().allocateSlot(), false));
    }
    FunctionScan scan = setScans.get(scanIndex);
    if (invocation.findIndexIn(scan.calls()) < 0 || invocation.hasTrait(BoundExpression.VOLATILE)) {
      scan.calls().add(invocation);
      return ColumnReference.ofElement(scan.slot(), scan.calls().size() - 1, "", invocation);
    }
    return ColumnReference.ofElement(
        scan.slot(), invocation.findIndexIn(scan.calls()), "", invocation);
  }
}
