package io.seqgate.gateway.backup;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.gateway.terminal.TextTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code --skip} arguments, which give the number of values to skip for each sequence. It
 * records the lookups for {@link #verifyCoverage}. Not thread-safe.
 */
final class SkipRules {
  private static final int MAX_REPORTED_NAMES = 10;

  private record Rule(String argument, NamePattern pattern, long skipCount) {}

  /** In order of precedence, which does not depend on the order of the arguments. */
  private final List<Rule> rules = new ArrayList<>();

  private final Set<Rule> unmatchedRules = new LinkedHashSet<>();
  private final List<String> uncoveredNames = new ArrayList<>();
  private long uncoveredCount;
  private @Nullable Long defaultSkipCount;

  /**
   * Parses arguments of the forms {@code N} and {@code PATTERN=N}. No arguments mean {@code
   * --exact}.
   *
   * @throws IllegalArgumentException if an argument is invalid
   */
  SkipRules(List<String> arguments) {
    defaultSkipCount = arguments.isEmpty() ? Long.valueOf(0) : null;
    for (String argument : arguments) {
      try {
        addArgument(argument);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "invalid --skip '%s': %s".formatted(argument, e.getMessage()), e);
      }
    }
    unmatchedRules.addAll(rules);
    rules.sort(
        Comparator.comparing(Rule::pattern, NamePattern.BY_SPECIFICITY)
            .thenComparingLong(Rule::skipCount)
            .reversed());
  }

  /** Returns whether these are the rules of {@code --exact}. */
  boolean isExact() {
    return rules.isEmpty() && Long.valueOf(0).equals(defaultSkipCount);
  }

  /** Returns the count for a sequence. If no rule covers it, {@link #verifyCoverage} will fail. */
  long resolveSkipCount(String schema, String name) {
    unmatchedRules.removeIf(rule -> rule.pattern().matches(schema, name));
    for (Rule rule : rules) {
      if (rule.pattern().matches(schema, name)) {
        return rule.skipCount();
      }
    }
    if (defaultSkipCount != null) {
      return defaultSkipCount;
    }
    if (++uncoveredCount <= MAX_REPORTED_NAMES) {
      uncoveredNames.add(
          TextTable.replaceControlCharacters(SqlQuoting.quoteQualifiedName(schema, name)));
    }
    return 0;
  }

  /** Throws unless each pattern has matched a sequence, and each sequence a rule. */
  void verifyCoverage() {
    if (!unmatchedRules.isEmpty()) {
      throw new CommandException(
          ("no sequence or counter in the backup matches --skip '%s'. A pattern is [SCHEMA.]NAME"
                  + " with * and ?; capitals and dots need double quotes, as in"
                  + " 'nonce.\"INV.2027\"=100'. To list the names, use --exact --dry-run. Nothing was"
                  + " restored")
              .formatted(
                  String.join(
                      "' or --skip '", unmatchedRules.stream().map(Rule::argument).toList())));
    }
    if (uncoveredCount > 0) {
      long omittedCount = uncoveredCount - uncoveredNames.size();
      throw new CommandException(
          "no --skip covers %s%s. Add a pattern for each, or --skip N for all the rest. Nothing was restored"
              .formatted(
                  String.join(", ", uncoveredNames),
                  omittedCount > 0 ? " and " + omittedCount + " more" : ""));
    }
  }

  private void addArgument(String argument) {
    // The last one, because a name may contain "=" and a number cannot.
    int separatorIndex = argument.lastIndexOf('=');
    long skipCount = parseCount(argument.substring(separatorIndex + 1), separatorIndex < 0 ? 1 : 0);
    if (separatorIndex >= 0) {
      rules.add(
          new Rule(argument, NamePattern.parse(argument.substring(0, separatorIndex)), skipCount));
    } else if (defaultSkipCount == null) {
      defaultSkipCount = skipCount;
    } else {
      throw new IllegalArgumentException("only one --skip may omit the pattern");
    }
  }

  private static long parseCount(String text, long minCount) {
    long count;
    try {
      count = Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("expected N or PATTERN=N, where N is a 64-bit integer", e);
    }
    if (count < minCount) {
      throw new IllegalArgumentException("N must be at least " + minCount);
    }
    return count;
  }
}
