package io.seqgate.sql.execution;

import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.LargeOperations;
import io.seqgate.sql.type.RecordValue;
import io.seqgate.sql.type.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call of a routine. A call of a set-returning routine evaluates to an iterator. */
public final class Invocation extends BoundExpression {
  public final Routine routine;

  /** Whether the routine itself can fail. {@link #FALLIBLE} also covers the arguments. */
  public final boolean canBodyFail;

  private final BoundExpression[] arguments;
  private final List<Column> fields;
  private final List<Type> fieldTypes;
  private final int callSiteIndex;

  public Invocation(
      Routine routine,
      Type type,
      List<Column> fields,
      List<BoundExpression> arguments,
      int callSiteIndex,
      boolean canBodyFail) {
    super(
        type,
        routine.name(),
        arguments,
        SlotSet.EMPTY,
        getTraits(routine) | (canBodyFail ? FALLIBLE : 0));
    this.routine = routine;
    this.arguments = arguments.toArray(new BoundExpression[0]);
    this.fields = fields;
    this.fieldTypes = fields.isEmpty() ? List.of() : fields.stream().map(Column::type).toList();
    this.callSiteIndex = callSiteIndex;
    this.canBodyFail = canBodyFail;
  }

  private static int getTraits(Routine routine) {
    return switch (routine.volatility()) {
      case IMMUTABLE, STABLE -> 0;
      case VOLATILE ->
          VOLATILE | (routine.body() instanceof Routine.NonBlocking ? DEFERRABLE : BLOCKING);
    };
  }

  /**
   * Returns a replacement for this call. The two share a call site, so only one may be evaluated.
   */
  public Invocation withArguments(List<BoundExpression> newArguments) {
    return new Invocation(routine, type, fields, newArguments, callSiteIndex, canBodyFail);
  }

  public boolean returnsSet() {
    return routine.body() instanceof Routine.SetReturning;
  }

  /**
   * Returns whether this is {@code =}, the operator with which hashing and lookups are consistent.
   */
  public boolean isEquality() {
    return routine.name().equals("=");
  }

  @Override
  public List<Column> getFields() {
    return fields;
  }

  @Override
  public @Nullable Object evaluate(Frame frame) {
    return finishCall(startCall(frame), frame);
  }

  /**
   * Evaluates the arguments and runs the body. The result, which may be a {@link Deferred}, must be
   * passed to {@link #finishCall}.
   */
  @Nullable Object startCall(Frame frame) {
    CallSite call = frame.sessionPlan.getCallSite(callSiteIndex, this);
    try {
      for (int i = 0; i < arguments.length; i++) {
        call.arguments[i] = reportIfLarge(arguments[i].evaluate(frame));
      }
      return runBody(call, frame);
    } finally {
      call.endCall();
    }
  }

  /** A routine takes time and memory in proportion to its arguments. */
  private static @Nullable Object reportIfLarge(@Nullable Object argument) {
    if (argument instanceof Long) {
      return argument;
    }
    switch (argument) {
      case String text -> LargeOperations.reportText(text.length());
      case byte[] bytes -> LargeOperations.reportText(bytes.length);
      case List<?> array -> LargeOperations.reportArray(array.size());
      case null, default -> {}
    }
    return argument;
  }

  /**
   * Returns the value of a call. If {@code bodyResult} is a {@link Deferred}, this runs its
   * continuation, which blocks unless the future is complete.
   */
  @Nullable Object finishCall(@Nullable Object bodyResult, Frame frame) {
    Object value =
        toSqlValue(
            bodyResult instanceof Deferred deferred ? deferred.continuation().get() : bodyResult);
    if (value != null && !(value instanceof Long)) {
      frame.trackValueSize(this, value);
    }
    return value;
  }

  /** Applies a binary operator to values that the caller has evaluated. */
  public @Nullable Object applyOperator(Frame frame, Object left, Object right) {
    CallSite call = frame.sessionPlan.getCallSite(callSiteIndex, this);
    try {
      call.arguments[0] = reportIfLarge(left);
      call.arguments[1] = reportIfLarge(right);
      return finishCall(runBody(call, frame), frame);
    } finally {
      call.endCall();
    }
  }

  /** Evaluates a scalar call whose arguments are constants, outside any execution. */
  public @Nullable Object evaluateConstant(QueryContext context) {
    CallSite call = new CallSite(this, context);
    for (int i = 0; i < arguments.length; i++) {
      call.arguments[i] = ((Constant) arguments[i]).value;
    }
    return isStrictWithNull(call.arguments) ? null : ((Routine.Scalar) routine.body()).apply(call);
  }

  private @Nullable Object runBody(CallSite call, Frame frame) {
    frame.checkInterrupts();
    if (isStrictWithNull(call.arguments)) {
      return null;
    }
    call.beginCall(frame);
    return routine.body() instanceof Routine.Scalar scalar
        ? scalar.apply(call)
        : ((Routine.SetReturning) routine.body()).apply(call);
  }

  /**
   * Wraps the {@code Object[]} that a record-returning body produces. Other values are unchanged.
   */
  @Nullable Object toSqlValue(@Nullable Object result) {
    return !fields.isEmpty() && result instanceof Object[] row
        ? new RecordValue(fieldTypes, Arrays.asList(row))
        : result;
  }

  /** Adds {@code row}, whose first values are the arguments, to an aggregate. */
  void accumulateRow(Routine.Accumulator accumulator, @Nullable Object[] row, Frame frame) {
    CallSite call = frame.sessionPlan.getCallSite(callSiteIndex, this);
    System.arraycopy(row, 0, call.arguments, 0, arguments.length);
    try {
      if (!isStrictWithNull(call.arguments)) {
        call.beginCall(frame);
        accumulator.addRow(call);
      }
    } finally {
      call.endCall();
    }
  }

  private boolean isStrictWithNull(@Nullable Object[] values) {
    if (routine.strict()) {
      for (Object value : values) {
        if (value == null) {
          return true;
        }
      }
    }
    return false;
  }
}
