package io.seqgate.sql.analyzer;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Cast;
import io.seqgate.sql.type.Type;
import java.util.List;

/** Converts expressions between types, and assigns types to literals and parameters. */
record TypeCoercer(AnalysisContext analysis) {
  private record ResolvedName(Object name, long namesVersion, Object oid) {}

  /** Converts {@code expression} to text if its type is still unknown. */
  BoundExpression resolveUnknownType(BoundExpression expression) {
    return expression.type == Type.UNKNOWN ? coerceToType(expression, Type.TEXT) : expression;
  }

  List<BoundExpression> coerceToCommonType(String construct, List<BoundExpression> expressions) {
    Type commonType = Cast.resolveCommonType(construct, BoundExpression.listTypes(expressions));
    return expressions.stream().map(expression -> coerceToType(expression, commonType)).toList();
  }

  /** Converts the argument of a construct that requires one type, as WHERE requires boolean. */
  BoundExpression coerceArgument(String construct, BoundExpression expression, Type targetType) {
    if (Cast.findCast(expression.type, targetType, Cast.Mode.ASSIGNMENT) == null) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH,
          "argument of "
              + construct
              + " must be type "
              + targetType
              + ", not type "
              + expression.type);
    }
    return coerceToType(expression, targetType);
  }

  /**
   * Converts {@code expression} to {@code targetType} with a cast of any mode. A caller that allows
   * only some modes must have checked the cast.
   */
  BoundExpression coerceToType(BoundExpression expression, Type targetType) {
    if (expression.type == targetType) {
      return expression;
    }
    Cast cast = Cast.findCast(expression.type, targetType, Cast.Mode.EXPLICIT);
    boolean isNull =
        expression instanceof BoundExpression.Constant constant && constant.value == null;
    if (cast == null || (targetType.isPolymorphic() && !isNull)) {
      throw new SqlException(
          SqlState.CANNOT_COERCE, "cannot cast type " + expression.type + " to " + targetType);
    }
    if (expression.type == Type.UNKNOWN
        && expression instanceof BoundExpression.Parameter parameter) {
      return analysis.inferParameterType(parameter, targetType);
    }
    if (isNull) {
      return new BoundExpression.Constant(targetType, null, 0);
    }
    if (expression.type == Type.UNKNOWN && expression instanceof BoundExpression.Constant literal) {
      BoundExpression.Constant text =
          new BoundExpression.Constant(targetType, literal.value, literal.position);
      return cast.isStable()
          ? analysis.addSessionLiteral(text)
          : new BoundExpression.Constant(
              targetType, text.parseLiteral(analysis.context), literal.position);
    }
    boolean isIntegerToString =
        targetType.isString() && (expression.type == Type.INT8 || expression.type == Type.INT4);
    return applyCast(cast, "::", expression, targetType, !isIntegerToString);
  }

  BoundExpression applyModifiers(BoundExpression expression, List<Integer> modifiers) {
    return modifiers.isEmpty()
        ? expression
        : applyCast(
            Cast.createModifierCast(expression.type, modifiers),
            "::" + modifiers,
            expression,
            expression.type,
            true);
  }

  private BoundExpression applyCast(
      Cast cast, String name, BoundExpression expression, Type targetType, boolean canFail) {
    if (cast.isIdentity()) {
      return expression instanceof BoundExpression.Constant constant
          ? new BoundExpression.Constant(targetType, constant.value, constant.position)
          : new BoundExpression.RelabelType(targetType, expression);
    }
    Routine.Scalar body =
        cast.isStable() && targetType.isOidAlias()
            ? call -> resolveObjectName(cast, call)
            : call -> cast.apply(call.getValue(0), call.getContext());
    Routine.Volatility volatility =
        cast.isStable() ? Routine.Volatility.STABLE : Routine.Volatility.IMMUTABLE;
    Routine routine =
        new Routine("", name, List.of(), false, targetType, List.of(), volatility, true, body);
    return analysis.foldConstant(
        analysis.newInvocation(routine, targetType, List.of(), List.of(expression), canFail));
  }

  /**
   * Resolves an object name to its OID. A driver sends the same name as text with every execution,
   * so the last result is cached.
   */
  private static Object resolveObjectName(Cast cast, RoutineCall call) {
    Object name = call.getValue(0);
    long version = call.getContext().getNamesVersion();
    if (call.getCachedState() instanceof ResolvedName cached
        && cached.namesVersion() == version
        && cached.name().equals(name)) {
      return cached.oid();
    }
    Object oid = cast.apply(name, call.getContext());
    call.setCachedState(new ResolvedName(name, version, oid));
    return oid;
  }
}
