package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a call to one of the functions or operators with its name, by the rules in the chapter
 * "Type Conversion" of PostgreSQL's manual.
 */
final class OverloadResolver {
  private static final char STRING_CATEGORY = 'S';

  private OverloadResolver() {}

  static Invocation resolveOperator(
      QualifiedName name, List<BoundExpression> operands, AnalysisContext analysis) {
    List<Type> types = BoundExpression.listTypes(operands);
    List<@Nullable String> argumentNames = Collections.nCopies(operands.size(), null);
    // If one operand has an unknown type, first look for an exact match with the type of the
    // other.
    List<Type> assumedTypes = new ArrayList<>(types);
    for (Type type : types) {
      if (type != Type.UNKNOWN) {
        Collections.replaceAll(assumedTypes, Type.UNKNOWN, type);
      }
    }
    List<Signature> matches = findBestMatches(name, argumentNames, types, assumedTypes, analysis);
    if (matches.size() == 1) {
      return matches.getFirst().bindArguments(operands, analysis);
    }
    String description =
        (types.size() == 2 ? types.getFirst() + " " : "") + name + " " + types.getLast();
    throw newResolutionError(matches, "operator", "operator %2$s: %1$s", description)
        .withPosition(name.position());
  }

  static Invocation resolveFunction(
      QualifiedName name,
      List<@Nullable String> names,
      List<BoundExpression> arguments,
      AnalysisContext analysis) {
    List<Type> types = BoundExpression.listTypes(arguments);
    List<Signature> matches = findBestMatches(name, names, types, types, analysis);
    if (matches.size() == 1) {
      return matches.getFirst().bindArguments(arguments, analysis);
    }
    String description =
        IntStream.range(0, types.size())
            .mapToObj(i -> (names.get(i) == null ? "" : names.get(i) + " => ") + types.get(i))
            .collect(Collectors.joining(", ", name + "(", ")"));
    throw newResolutionError(matches, "function", "function %s %s", description);
  }

  private static SqlException newResolutionError(
      List<Signature> matches, String kind, String format, String call) {
    String castHint = " You might need to add explicit type casts.";
    return matches.isEmpty()
        ? new SqlException(SqlState.UNDEFINED_FUNCTION, format.formatted(call, "does not exist"))
            .withHint("No " + kind + " matches the given name and argument types." + castHint)
        : new SqlException(SqlState.AMBIGUOUS_FUNCTION, format.formatted(call, "is not unique"))
            .withHint("Could not choose a best candidate " + kind + "." + castHint);
  }

  private static List<Signature> findBestMatches(
      QualifiedName name,
      List<@Nullable String> names,
      List<Type> types,
      List<Type> exactTypes,
      AnalysisContext analysis) {
    List<Routine> routines = analysis.context.findRoutines(name.schema(), name.name());
    for (Routine routine : routines) {
      Signature exactMatch =
          hasParameterTypes(routine, exactTypes) ? Signature.matchArguments(routine, names) : null;
      if (exactMatch != null && exactMatch.acceptsTypes(types)) {
        return List.of(exactMatch);
      }
    }
    List<Signature> candidates = new ArrayList<>();
    for (Routine routine : routines) {
      Signature signature = Signature.matchArguments(routine, names);
      if (signature != null && signature.acceptsTypes(types)) {
        candidates.add(signature);
      }
    }
    if (candidates.size() <= 1) {
      return List.copyOf(candidates);
    }
    candidates =
        keepHighestScoring(
            candidates, candidate -> countMatchingArguments(candidate, types, false));
    candidates =
        keepHighestScoring(candidates, candidate -> countMatchingArguments(candidate, types, true));
    return narrowByKnownType(narrowByUnknownCategories(candidates, types), types);
  }

  private static boolean hasParameterTypes(Routine routine, List<Type> types) {
    boolean isEqual = routine.parameters().size() == types.size();
    for (int i = 0; isEqual && i < types.size(); i++) {
      isEqual = routine.parameters().get(i).type() == types.get(i);
    }
    return isEqual;
  }

  private static List<Signature> keepHighestScoring(
      List<Signature> candidates, ToIntFunction<Signature> score) {
    int maxScore = candidates.stream().mapToInt(score).max().orElseThrow();
    return candidates.stream()
        .filter(candidate -> score.applyAsInt(candidate) == maxScore)
        .toList();
  }

  private static int countMatchingArguments(
      Signature candidate, List<Type> types, boolean countsPreferredTypes) {
    int count = 0;
    for (int i = 0; i < types.size(); i++) {
      Type argumentType = types.get(i);
      Type declaredType = candidate.getDeclaredType(i);
      if (declaredType == argumentType
          || (countsPreferredTypes
              && declaredType.isPreferred()
              && declaredType.getCategory() == argumentType.getCategory())) {
        count++;
      }
    }
    return count;
  }

  /**
   * Narrows the candidates by the arguments of unknown type. Such an argument is assumed to be a
   * string if any candidate accepts one, and otherwise to have the category that all candidates
   * accept.
   */
  private static List<Signature> narrowByUnknownCategories(
      List<Signature> candidates, List<Type> types) {
    List<Signature> remaining = new ArrayList<>(candidates);
    for (int i = 0; i < types.size(); i++) {
      if (types.get(i) != Type.UNKNOWN) {
        continue;
      }
      int argumentIndex = i;
      List<Type> declaredTypes =
          candidates.stream().map(candidate -> candidate.getDeclaredType(argumentIndex)).toList();
      boolean acceptsString =
          declaredTypes.stream().anyMatch(type -> type.getCategory() == STRING_CATEGORY);
      char category = acceptsString ? STRING_CATEGORY : declaredTypes.getFirst().getCategory();
      if (!acceptsString
          && declaredTypes.stream().anyMatch(type -> type.getCategory() != category)) {
        return candidates;
      }
      boolean hasPreferredType =
          declaredTypes.stream()
              .anyMatch(type -> type.getCategory() == category && type.isPreferred());
      remaining.removeIf(candidate -> {
        Type declaredType = candidate.getDeclaredType(argumentIndex);
        return declaredType.getCategory() != category
            || (hasPreferredType && !declaredType.isPreferred());
      });
    }
    return remaining.isEmpty() ? candidates : remaining;
  }

  /** If all arguments of known type have the same type, assumes that the others have it too. */
  private static List<Signature> narrowByKnownType(List<Signature> candidates, List<Type> types) {
    Set<Type> knownTypes = new HashSet<>(types);
    if (!knownTypes.remove(Type.UNKNOWN) || knownTypes.size() != 1) {
      return candidates;
    }
    List<Type> assumedTypes = Collections.nCopies(types.size(), knownTypes.iterator().next());
    List<Signature> remaining =
        candidates.stream().filter(candidate -> candidate.acceptsTypes(assumedTypes)).toList();
    return remaining.size() == 1 ? remaining : candidates;
  }
}
