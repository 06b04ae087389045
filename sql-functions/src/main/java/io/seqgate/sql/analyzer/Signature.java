package io.seqgate.sql.analyzer;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Cast;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A routine whose parameters have been matched to the arguments of one call.
 *
 * @param positions for each argument, in the order written, the index of its parameter
 */
record Signature(Routine routine, List<Integer> positions) {
  /**
   * Returns null if the number or the names of the arguments do not match. A positional argument
   * has a null name.
   */
  static @Nullable Signature matchArguments(Routine routine, List<@Nullable String> names) {
    List<Routine.Parameter> parameters = routine.parameters();
    if (names.size() > parameters.size() && !routine.variadic()) {
      return null;
    }
    List<Integer> positions = new ArrayList<>(names.size());
    for (String name : names) {
      int position =
          name == null
              ? positions.size()
              : parameters.stream().map(Routine.Parameter::name).toList().indexOf(name);
      if (position < 0 || positions.contains(position)) {
        return null;
      }
      positions.add(position);
    }
    for (int i = 0; i < parameters.size(); i++) {
      if (!parameters.get(i).optional() && !positions.contains(i)) {
        return null;
      }
    }
    return new Signature(routine, positions);
  }

  /** Returns the declared type of the parameter that receives an argument. */
  Type getDeclaredType(int argumentIndex) {
    List<Routine.Parameter> parameters = routine.parameters();
    return parameters.get(Math.min(positions.get(argumentIndex), parameters.size() - 1)).type();
  }

  boolean acceptsTypes(List<Type> argumentTypes) {
    boolean isPolymorphic = false;
    for (int i = 0; i < argumentTypes.size(); i++) {
      Type type = argumentTypes.get(i);
      Type declaredType = getDeclaredType(i);
      isPolymorphic |= declaredType.isPolymorphic();
      boolean isAccepted =
          type == Type.UNKNOWN
              || (isPolymorphicArray(declaredType)
                  ? type.isArray()
                  : declaredType == Type.ANYNONARRAY
                      ? !type.isArray()
                      : declaredType.isPolymorphic()
                          || Cast.findCast(type, declaredType, Cast.Mode.IMPLICIT) != null);
      if (!isAccepted) {
        return false;
      }
    }
    if (!isPolymorphic) {
      return true;
    }
    List<Type> compatibleTypes = listElementTypes(argumentTypes, true);
    return Set.copyOf(listElementTypes(argumentTypes, false)).size() <= 1
        && (compatibleTypes.isEmpty() || haveCommonType(compatibleTypes));
  }

  static boolean haveCommonType(List<Type> types) {
    try {
      Cast.resolveCommonType("", types);
      return true;
    } catch (SqlException _) {
      return false;
    }
  }

  /**
   * Returns the types that the arguments of known type imply for anycompatible if {@code
   * isCompatibleFamily} is true, and otherwise for anyelement.
   */
  private List<Type> listElementTypes(List<Type> argumentTypes, boolean isCompatibleFamily) {
    List<Type> elementTypes = new ArrayList<>();
    for (int i = 0; i < argumentTypes.size(); i++) {
      Type declaredType = getDeclaredType(i);
      if (declaredType.isPolymorphic()
          && declaredType != Type.ANY
          && isInCompatibleFamily(declaredType) == isCompatibleFamily
          && argumentTypes.get(i) != Type.UNKNOWN) {
        elementTypes.add(
            isPolymorphicArray(declaredType)
                ? argumentTypes.get(i).getElementType()
                : argumentTypes.get(i));
      }
    }
    return elementTypes;
  }

  private static boolean isPolymorphicArray(Type type) {
    return type == Type.ANYARRAY || type == Type.ANYCOMPATIBLEARRAY;
  }

  private static boolean isInCompatibleFamily(Type type) {
    return type == Type.ANYCOMPATIBLE || type == Type.ANYCOMPATIBLEARRAY;
  }

  /** Returns the concrete type of {@code declaredType} in this call. */
  private Type resolveConcreteType(Type declaredType, List<Type> argumentTypes) {
    if (!declaredType.isPolymorphic()) {
      return declaredType;
    }
    List<Type> elementTypes = listElementTypes(argumentTypes, isInCompatibleFamily(declaredType));
    if (elementTypes.isEmpty() && !isInCompatibleFamily(declaredType)) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH,
          "could not determine polymorphic type because input has type unknown");
    }
    Type element = Cast.resolveCommonType("argument", elementTypes);
    return isPolymorphicArray(declaredType) ? element.getArrayType() : element;
  }

  /** Converts the arguments, puts them in parameter order, and fills in the defaults. */
  Invocation bindArguments(List<BoundExpression> arguments, AnalysisContext analysis) {
    TypeCoercer coercer = new TypeCoercer(analysis);
    List<Type> argumentTypes = BoundExpression.listTypes(arguments);
    List<BoundExpression> orderedArguments = new ArrayList<>();
    for (Routine.Parameter parameter : routine.parameters()) {
      orderedArguments.add(
          new BoundExpression.Constant(parameter.type(), parameter.defaultValue(), 0));
    }
    for (int i = 0; i < arguments.size(); i++) {
      BoundExpression argument = arguments.get(i);
      Type declaredType = getDeclaredType(i);
      if (declaredType == Type.ANY) {
        argument =
            argument instanceof BoundExpression.Parameter
                ? coercer.resolveUnknownType(argument)
                : argument;
      } else if (declaredType != Type.ANYARRAY || !argument.type.isArray()) {
        argument = coercer.coerceToType(argument, resolveConcreteType(declaredType, argumentTypes));
      }
      if (positions.get(i) < orderedArguments.size()) {
        orderedArguments.set(positions.get(i), argument);
      } else {
        orderedArguments.add(argument);
      }
    }
    List<Column> fields =
        routine.result() == Type.RECORD
            ? routine.outputs().stream()
                .map(output ->
                    new Column(output.name(), resolveConcreteType(output.type(), argumentTypes)))
                .toList()
            : List.of();
    return analysis.newInvocation(
        routine,
        resolveConcreteType(routine.result(), argumentTypes),
        fields,
        orderedArguments,
        true);
  }
}
