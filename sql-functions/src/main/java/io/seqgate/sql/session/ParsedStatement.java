package io.seqgate.sql.session;

import io.seqgate.sql.analyzer.QueryCompiler;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.bridge.BridgeRewriter;
import io.seqgate.sql.parser.StatementParser.SizedStatement;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A parsed statement and its most recent plan. Thread-safe, and shared by all sessions. */
final class ParsedStatement {
  // What a syntax tree and its plan hold.
  private static final long BASE_BYTES = 600;
  private static final long BYTES_PER_TOKEN = 150;

  /**
   * A statement with more tokens is planned on a worker, so that it does not delay the event loop.
   */
  private static final int MAX_INLINE_PLAN_TOKENS = 512;

  /** The shared cache weighs a statement by its text, so it must not keep a far larger plan. */
  private static final long MAX_SHARED_EXPANSION_BYTES_PER_TOKEN = 2048;

  private final SizedStatement sized;
  private final Statement statement;
  private final @Nullable List<Type> declaredTypes;
  private final boolean isControl;
  private volatile @Nullable Plan plan;

  ParsedStatement(SizedStatement sized, @Nullable List<Type> declaredTypes) {
    this.sized = sized;
    this.statement = sized.statement();
    this.declaredTypes = declaredTypes;
    // Computed once, because a failing instanceof check against an interface is slow.
    this.isControl = statement instanceof ControlStatement;
  }

  Statement getStatement() {
    return statement;
  }

  /** Returns the statement that this PREPARE contains. */
  ParsedStatement toPreparedQuery(Query query, List<Type> types) {
    return new ParsedStatement(
        new SizedStatement(query, sized.tokenCount(), sized.characterCount()), types);
  }

  /**
   * Estimates the memory of the syntax tree and of a plan, apart from {@link Plan#expansionBytes}.
   */
  long estimateRetainedBytes() {
    return BASE_BYTES
        + BYTES_PER_TOKEN * sized.tokenCount()
        + 2L * sized.characterCount()
        + 8L * getDeclaredTypes().size();
  }

  /** Estimates the memory with a plan. If none is shared, it may have any size. */
  long estimateBytesWithPlan() {
    Plan latestPlan = plan;
    return latestPlan != null
        ? estimateRetainedBytes() + latestPlan.expansionBytes()
        : isControl ? estimateRetainedBytes() : Integer.MAX_VALUE;
  }

  /** EXECUTE also plans the statement that it names. */
  boolean mayBeSlowToPlan() {
    return isLong() || statement instanceof ControlStatement.Execute;
  }

  boolean isLong() {
    return sized.tokenCount() > MAX_INLINE_PLAN_TOKENS;
  }

  List<Type> getDeclaredTypes() {
    return declaredTypes == null ? List.of() : declaredTypes;
  }

  /** Returns a plan that is valid for {@code context}, or null if the statement is not a query. */
  @Nullable Plan getPlan(QueryContext context) {
    Plan latestPlan = plan;
    if (latestPlan != null && latestPlan.isCurrent(context)) {
      return latestPlan;
    }
    if (!(BridgeRewriter.rewrite(statement) instanceof Query query)) {
      return null;
    }
    latestPlan =
        declaredTypes == null
            ? QueryCompiler.compileQuery(query, context)
            : QueryCompiler.compileQuery(query, declaredTypes, context);
    if (latestPlan.expansionBytes() <= MAX_SHARED_EXPANSION_BYTES_PER_TOKEN * sized.tokenCount()) {
      plan = latestPlan;
    }
    return latestPlan;
  }

  /**
   * Returns whether the statement freezes the modes of its transaction, as all but control
   * statements do.
   */
  boolean countsAsQuery() {
    return !isControl;
  }

  /**
   * Returns whether the statement ends a transaction or rolls back to a savepoint, and so may run
   * in a failed transaction.
   */
  boolean isAllowedInFailedTransaction() {
    return statement instanceof ControlStatement.Commit
        || statement instanceof ControlStatement.Rollback
        || statement instanceof ControlStatement.RollbackTo;
  }

  /**
   * Returns whether the statement must wait until this node is up to date. Beginning or ending a
   * transaction never waits.
   */
  boolean readsStore() {
    return !isAllowedInFailedTransaction() && !(statement instanceof ControlStatement.Begin);
  }

  boolean mayContainPassword() {
    return statement instanceof AccessControlStatement.CreateRole
        || statement instanceof AccessControlStatement.AlterRole;
  }
}
