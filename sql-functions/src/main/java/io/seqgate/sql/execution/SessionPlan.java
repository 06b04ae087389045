package io.seqgate.sql.execution;

import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.PreparedQuery;
import io.seqgate.sql.spi.QueryContext;
import org.jspecify.annotations.Nullable;

/**
 * A plan's state in one session: its call sites, and the values of its session literals. Confined
 * to the thread that runs the statement.
 */
final class SessionPlan implements PreparedQuery {
  private final QueryPlan plan;
  private final QueryContext context;
  private final @Nullable CallSite[] callSites;
  private long namesVersion;
  private Object[] literals;

  SessionPlan(QueryPlan plan, QueryContext context) {
    this.plan = plan;
    this.context = context;
    this.callSites = new CallSite[plan.callSiteCount()];
    this.namesVersion = context.getNamesVersion();
    this.literals = parseLiterals();
  }

  private Object[] parseLiterals() {
    Object[] values = new Object[plan.sessionLiterals().size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = plan.sessionLiterals().get(i).parseLiteral(context);
    }
    return values;
  }

  @Override
  public QueryPlan getPlan() {
    return plan;
  }

  QueryContext getContext() {
    return context;
  }

  CallSite getCallSite(int callSiteIndex, Invocation invocation) {
    CallSite callSite = callSites[callSiteIndex];
    if (callSite == null) {
      callSite = new CallSite(invocation, context);
      callSites[callSiteIndex] = callSite;
    }
    return callSite;
  }

  @Override
  public Cursor open(@Nullable Object[] parameters) {
    if (literals.length > 0) {
      // Read the version before parsing. If a name changes during parsing, the stored version is
      // then already stale, and the next execution parses again.
      long version = context.getNamesVersion();
      // Literals that are not object names, such as 'now', can change while the version stays the
      // same.
      if (version != namesVersion || !plan.areLiteralsObjectNames()) {
        literals = parseLiterals();
        namesVersion = version;
      }
    }
    Frame frame = new Frame(this, parameters, literals);
    if (plan.failingConstant() != null) {
      plan.failingConstant().evaluate(frame);
    }
    return plan.inlineProgram() == null
        ? new WorkerCursor(plan.root().open(frame), frame)
        : new InlineCursor(plan.inlineProgram(), frame);
  }
}
