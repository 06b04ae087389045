package io.seqgate.sql.execution;

import io.seqgate.sql.spi.PatternMatch;
import io.seqgate.sql.spi.PatternPrefix;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A condition on one column of a relation, whose other operand can be evaluated before the scan
 * starts. The scanner may use it to skip rows.
 */
public sealed interface PushdownPredicate {
  /**
   * The values of a column that can satisfy a predicate.
   *
   * @param values the only values that can match, or null if they cannot be enumerated
   * @param prefix a prefix of every matching text value
   * @param filter accepts at least every matching text value
   */
  record Domain(@Nullable Set<Object> values, String prefix, Predicate<String> filter) {
    static final Domain ALL = new Domain(null, "", _ -> true);
    static final Domain EMPTY = of(List.of());

    /** Ignores null elements, because NULL equals nothing. */
    static Domain of(Collection<?> values) {
      Set<Object> nonNullValues = new LinkedHashSet<>(values);
      nonNullValues.remove(null);
      return new Domain(nonNullValues, "", ALL.filter);
    }

    /** Returns the domain of the values that are in both this domain and {@code other}. */
    Domain intersect(Domain other) {
      Set<Object> commonValues = values == null ? other.values : values;
      if (values != null && other.values != null) {
        commonValues = new LinkedHashSet<>(values);
        commonValues.retainAll(other.values);
      }
      return new Domain(
          commonValues,
          other.prefix.length() > prefix.length() ? other.prefix : prefix,
          filter.and(other.filter));
    }
  }

  int columnIndex();

  /** Returns the slots of the other FROM items that {@link #evaluateDomain} reads. */
  SlotSet getDependencies();

  Domain evaluateDomain(Frame frame);

  /** A predicate that compares the column with the value of one expression. */
  sealed interface Comparison extends PushdownPredicate {
    BoundExpression operand();

    /** Returns the domain for a non-null {@code value} of the operand. */
    Domain toDomain(Object value);

    @Override
    default SlotSet getDependencies() {
      return operand().referencedSlots;
    }

    @Override
    default Domain evaluateDomain(Frame frame) {
      Object value = operand().evaluate(frame);
      return value == null ? Domain.EMPTY : toDomain(value);
    }
  }

  /** {@code column = operand}. */
  record EqualTo(int columnIndex, BoundExpression operand) implements Comparison {
    @Override
    public Domain toDomain(Object value) {
      return Domain.of(List.of(value));
    }
  }

  /** {@code column = ANY (operand)}. */
  record InArray(int columnIndex, BoundExpression operand) implements Comparison {
    @Override
    public Domain toDomain(Object value) {
      return Domain.of((List<?>) value);
    }
  }

  /** {@code column LIKE operand}, or another pattern operator. */
  record MatchesPattern(int columnIndex, BoundExpression operand, PatternMatch matcher)
      implements Comparison {
    @Override
    public Domain toDomain(Object value) {
      String pattern = (String) value;
      PatternPrefix prefix = matcher.prefixExtractor().apply(pattern);
      return new Domain(
          prefix.isExact() ? Set.of(prefix.text()) : null,
          prefix.text(),
          text -> matcher.predicate().test(text, pattern));
    }
  }

  /** An OR in which every branch restricts the same column. */
  record AnyOf(int columnIndex, List<PushdownPredicate> branches) implements PushdownPredicate {
    @Override
    public SlotSet getDependencies() {
      return branches.stream()
          .map(PushdownPredicate::getDependencies)
          .reduce(SlotSet.EMPTY, SlotSet::union);
    }

    @Override
    public Domain evaluateDomain(Frame frame) {
      List<Object> union = new ArrayList<>();
      for (PushdownPredicate branch : branches) {
        Set<Object> values = branch.evaluateDomain(frame).values();
        if (values == null) {
          return Domain.ALL;
        }
        union.addAll(values);
      }
      return Domain.of(union);
    }
  }
}
