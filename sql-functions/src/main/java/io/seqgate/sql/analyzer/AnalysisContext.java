package io.seqgate.sql.analyzer;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.InlineProgram;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.QueryPlan;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SoleCall;
import io.seqgate.sql.planner.InlinePlanner;
import io.seqgate.sql.planner.SlotAllocator;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state that the binders share while they analyze one statement. Confined to the thread that
 * compiles the statement.
 */
final class AnalysisContext implements AutoCloseable {

  private static final int MAX_PARAMETERS = 65_535;

  /** The same limit as in PostgreSQL. */
  private static final int MAX_COLUMNS = 1664;

  private static final long COLUMN_BYTES = 128;
  private static final long CHARGE_CHUNK_BYTES = 64 << 10;

  private static final int MAX_COPIED_EXPRESSIONS = 50_000;
  private static final long EXPRESSION_BYTES = 300;

  /** An array literal becomes an object for every two characters. */
  private static final long LITERAL_BYTES_PER_CHARACTER = 24;

  final QueryContext context;
  final SlotAllocator slotAllocator = new SlotAllocator();

  private final @Nullable List<Type> parameterTypes;
  private final Map<QualifiedName, Relation<?>> relations = new HashMap<>();
  private final List<BoundExpression.Constant> sessionLiterals = new ArrayList<>();
  private final List<BoundExpression> columnReferences = new ArrayList<>();
  private @Nullable BoundExpression failingConstant;

  private int callSiteCount;

  private int volatileCallCount;
  private int branchDepth;
  private long expansionBytes;
  private long chargedBytes;
  private int copyDepth;
  private int copiedExpressionCount;

  /**
   * A bound part of a statement, such as a subquery, with its dependencies on the rest.
   *
   * @param outerReads the columns that it reads from rows outside itself
   */
  record BoundPart<T>(T value, List<BoundExpression> outerReads, boolean isVolatile) {
    SlotSet getDependencies() {
      return SlotSet.collectReferencedBy(outerReads);
    }
  }

  /** {@code declaredTypes} is null if the statement may not have parameters. */
  AnalysisContext(QueryContext context, @Nullable List<Type> declaredTypes) {
    this.context = context;
    this.parameterTypes = declaredTypes == null ? null : new ArrayList<>(declaredTypes);
  }

  int allocateSlot() {
    return slotAllocator.allocateSlot();
  }

  /**
   * Runs {@code binder} on an expression that has been bound before, and counts the copy's memory.
   */
  <T> T bindCopy(Supplier<T> binder) {
    copyDepth++;
    T value = binder.get();
    copyDepth--;
    return value;
  }

  /**
   * Counts {@code expression} if it is part of a copy, which the size of the query text does not
   * cover.
   */
  void trackExpression(Expression expression) {
    if (copyDepth == 0) {
      return;
    }
    if (++copiedExpressionCount > MAX_COPIED_EXPRESSIONS) {
      throw new SqlException(
              SqlState.STATEMENT_TOO_COMPLEX,
              "statement repeats more than " + MAX_COPIED_EXPRESSIONS + " expressions")
          .withDetail("BETWEEN and IN repeat a volatile operand for each comparison.");
    }
    int literalLength =
        expression instanceof Expression.Literal literal && literal.value() instanceof String text
            ? text.length()
            : 0;
    trackExpansion(EXPRESSION_BYTES + LITERAL_BYTES_PER_CHARACTER * literalLength);
  }

  static void checkColumnCount(int columnCount) {
    if (columnCount > MAX_COLUMNS) {
      throw new SqlException(
          SqlState.TOO_MANY_COLUMNS, "target lists can have at most " + MAX_COLUMNS + " entries");
    }
  }

  Relation<?> resolveRelation(QualifiedName name) {
    try {
      Relation<?> relation = context.resolveRelation(name);
      relations.put(name, relation);

      return relation;
    } catch (SqlException e) {
      throw e.withPosition(name.position());
    }
  }

  /** Records that a name was resolved to {@code column}, for {@link #bindPart}. */
  BoundExpression recordReference(BoundExpression column) {
    columnReferences.add(column);
    trackColumn("");
    return column;
  }

  /**
   * Counts the memory of a column or of a reference to one, each of which has a bit for every slot.
   */
  void trackColumn(String name) {
    trackExpansion(COLUMN_BYTES + 2L * name.length() + slotAllocator.getSlotCount() / Byte.SIZE);
  }

  private void trackExpansion(long bytes) {
    expansionBytes += bytes;
    if (expansionBytes > chargedBytes + CHARGE_CHUNK_BYTES) {
      context.trackMemory(expansionBytes - chargedBytes);
      chargedBytes = expansionBytes;
      context.checkInterrupts();
    }
  }

  /** Releases the charged memory. Whoever keeps the plan charges it again. */
  @Override
  public void close() {
    if (chargedBytes > 0) {
      context.trackMemory(-chargedBytes);
    }
  }

  /**
   * Runs {@code binder}, and determines which outer columns it referenced. Slots are allocated in
   * ascending order, so the outer rows are those whose slots were allocated before this call.
   */
  <T> BoundPart<T> bindPart(Supplier<T> binder) {
    int firstSlot = slotAllocator.getSlotCount();
    int firstReferenceIndex = columnReferences.size();
    int previousVolatileCallCount = volatileCallCount;
    T value = binder.get();
    List<BoundExpression> outerReferences =
        columnReferences.subList(firstReferenceIndex, columnReferences.size());
    outerReferences.removeIf(reference -> !reference.referencedSlots.hasSlotBelow(firstSlot));
    return new BoundPart<>(
        value, List.copyOf(outerReferences), volatileCallCount > previousVolatileCallCount);
  }

  /**
   * Binds an expression that may never be evaluated, such as a branch of CASE. An error in a
   * constant there is raised only if the branch is evaluated.
   */
  <T> T bindBranch(Supplier<T> binder) {
    branchDepth++;
    T value = binder.get();
    branchDepth--;
    return value;
  }

  Invocation newInvocation(
      Routine routine,
      Type type,
      List<Column> fields,
      List<BoundExpression> arguments,
      boolean canFail) {

    volatileCallCount += routine.volatility() == Routine.Volatility.VOLATILE ? 1 : 0;
    return new Invocation(routine, type, fields, arguments, callSiteCount++, canFail);
  }

  /**
   * Replaces an immutable call of constants by its value, if the result type has a fixed, small
   * size.
   */
  BoundExpression foldConstant(Invocation call) {
    boolean isFoldable =
        call.routine.volatility() == Routine.Volatility.IMMUTABLE
            && call.routine.body() instanceof Routine.Scalar
            && call.type.getLength() > 0
            && !call.type.isString()
            && call.operands.stream().allMatch(BoundExpression.Constant.class::isInstance);
    try {
      return isFoldable
          ? new BoundExpression.Constant(call.type, call.evaluateConstant(context), 0)
          : call;
    } catch (SqlException _) {
      if (failingConstant == null && branchDepth == 0) {
        failingConstant = call;
      }
      return call;
    }
  }

  BoundExpression addSessionLiteral(BoundExpression.Constant text) {
    sessionLiterals.add(text);
    return new BoundExpression.SessionLiteral(text, sessionLiterals.size() - 1);
  }

  BoundExpression bindParameter(int number) {
    if (parameterTypes == null || number < 1 || number > MAX_PARAMETERS) {
      throw new SqlException(SqlState.UNDEFINED_PARAMETER, "there is no parameter $" + number);
    }
    while (parameterTypes.size() < number) {
      parameterTypes.add(Type.UNKNOWN);
    }
    return new BoundExpression.Parameter(parameterTypes.get(number - 1), number - 1);
  }

  BoundExpression inferParameterType(BoundExpression.Parameter parameter, Type type) {
    Type previousType = requireNonNull(parameterTypes).set(parameter.index, type);
    if (previousType != Type.UNKNOWN && previousType != type) {
      throw new SqlException(
              SqlState.AMBIGUOUS_PARAMETER,
              "inconsistent types deduced for parameter $" + (parameter.index + 1))
          .withDetail(previousType + " versus " + type);
    }
    return new BoundExpression.Parameter(type, parameter.index);
  }

  Plan buildPlan(BoundQuery query, SoleCall soleCall) {
    List<Type> types = parameterTypes == null ? List.of() : List.copyOf(parameterTypes);
    if (types.contains(Type.UNKNOWN)) {
      throw new SqlException(
          SqlState.INDETERMINATE_DATATYPE,
          "could not determine data type of parameter $" + (types.indexOf(Type.UNKNOWN) + 1));
    }
    int slotCount = slotAllocator.getSlotCount();
    InlineProgram inlineProgram = InlinePlanner.tryBuildProgram(query.root(), slotCount);
    return new QueryPlan(
        query.listColumns(),
        types,
        query.root(),
        inlineProgram,
        soleCall,
        Map.copyOf(relations),
        List.copyOf(sessionLiterals),
        sessionLiterals.stream().allMatch(literal -> literal.type.isOidAlias()),
        failingConstant,
        inlineProgram == null ? slotCount : inlineProgram.slotCount(),
        callSiteCount,
        expansionBytes);
  }
}
