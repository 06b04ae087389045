package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, typed expression whose names are resolved. An expression has a trait if any of its
 * operands has it.
 */
public abstract class BoundExpression {
  /** Trait: it calls a volatile routine, so each evaluation may have a side effect. */
  public static final int VOLATILE = 1;

  /** Trait: evaluating it may throw. */
  public static final int FALLIBLE = 1 << 1;

  /** Trait: it calls a {@link Routine.NonBlocking} routine, which may return a {@link Deferred}. */
  public static final int DEFERRABLE = 1 << 2;

  /** Trait: it calls a routine that may block the thread. */
  public static final int BLOCKING = 1 << 3;

  /** Trait: it contains a subquery. */
  public static final int SUBQUERY = 1 << 4;

  public final Type type;
  public final List<BoundExpression> operands;

  /** The slots of the rows that this expression reads. */
  public final SlotSet referencedSlots;

  private final @Nullable Object label;
  private final int traits;

  /**
   * Creates an expression. The {@code label} distinguishes expressions that have the same class,
   * type and operands.
   */
  BoundExpression(
      Type type,
      @Nullable Object label,
      List<BoundExpression> operands,
      SlotSet ownSlots,
      int ownTraits) {
    this.type = type;
    this.label = label;
    this.operands = operands;
    this.referencedSlots = ownSlots.union(SlotSet.collectReferencedBy(operands));
    int combinedTraits = ownTraits;
    for (BoundExpression operand : operands) {
      combinedTraits |= operand.traits;
    }
    this.traits = combinedTraits;
  }

  public abstract @Nullable Object evaluate(Frame frame);

  public final boolean isTrue(Frame frame) {
    return evaluate(frame) instanceof Boolean value && value;
  }

  /** Returns whether this expression has any of the traits in {@code traitMask}. */
  public final boolean hasTrait(int traitMask) {
    return (traits & traitMask) != 0;
  }

  public static boolean anyHasTrait(List<BoundExpression> expressions, int traitMask) {
    for (BoundExpression expression : expressions) {
      if (expression.hasTrait(traitMask)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the fields of a record, or an empty list if they are not known at compile time. */
  public List<Column> getFields() {
    return List.of();
  }

  /** Returns this expression without the enclosing casts that change only its type. */
  public BoundExpression stripRelabeling() {
    return this;
  }

  /** Returns whether both expressions have the same structure, as GROUP BY and DISTINCT require. */
  public final boolean isEquivalentTo(BoundExpression other) {
    boolean isEquivalent =
        getClass() == other.getClass()
            && type == other.type
            && Objects.equals(label, other.label)
            && operands.size() == other.operands.size();
    for (int i = 0; isEquivalent && i < operands.size(); i++) {
      isEquivalent = operands.get(i).isEquivalentTo(other.operands.get(i));
    }
    return isEquivalent;
  }

  /** Returns the index of the first expression that is equivalent to this one, or -1. */
  public final int findIndexIn(List<BoundExpression> expressions) {
    for (int i = 0; i < expressions.size(); i++) {
      if (isEquivalentTo(expressions.get(i))) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the index of an equivalent expression, after appending this one if there is none. */
  public final int addIfAbsentTo(List<BoundExpression> expressions) {
    int index = findIndexIn(expressions);
    if (index >= 0) {
      return index;
    }
    expressions.add(this);
    return expressions.size() - 1;
  }

  public static @Nullable Object[] evaluateAll(List<BoundExpression> expressions, Frame frame) {
    @Nullable Object[] values = new Object[expressions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = expressions.get(i).evaluate(frame);
    }
    return values;
  }

  public static List<Type> listTypes(List<BoundExpression> expressions) {
    List<Type> types = new ArrayList<>(expressions.size());
    for (BoundExpression expression : expressions) {
      types.add(expression.type);
    }
    return types;
  }

  /**
   * Creates the expression for a construct of SQL's syntax, such as CASE, that is not a routine
   * call.
   */
  public static BoundExpression of(
      Type type, Object label, List<BoundExpression> operands, Evaluator evaluator) {
    return new Construct(type, label, operands, FALLIBLE, evaluator);
  }

  /** Computes the value of a {@link Construct}. */
  public interface Evaluator {
    @Nullable Object evaluate(Frame frame);
  }

  /** A construct of SQL's syntax. Its evaluator decides which operands to evaluate. */
  public static class Construct extends BoundExpression {
    private final Evaluator evaluator;

    public Construct(
        Type type, Object label, List<BoundExpression> operands, int traits, Evaluator evaluator) {
      super(type, label, operands, SlotSet.EMPTY, traits);
      this.evaluator = evaluator;
    }

    @Override
    public final @Nullable Object evaluate(Frame frame) {
      return evaluator.evaluate(frame);
    }
  }

  /**
   * {@code value = ANY (array)} where the elements need no conversion, so that it can be pushed
   * down to a scan.
   */
  public static final class ArrayMembership extends Construct {
    public final BoundExpression value;
    public final BoundExpression array;

    public ArrayMembership(
        BoundExpression value, BoundExpression array, BoundExpression condition) {
      super(Type.BOOL, "IN", List.of(condition), FALLIBLE, condition::evaluate);
      this.value = value;
      this.array = array;
    }
  }

  /** A value that is known at compile time. */
  public static final class Constant extends BoundExpression {
    public final @Nullable Object value;
    public final int position;

    public Constant(Type type, @Nullable Object value, int position) {
      super(type, value, List.of(), SlotSet.EMPTY, 0);
      this.value = value;
      this.position = position;
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
      return value;
    }

    /** Parses a constant whose value is still the text of its literal. */
    public Object parseLiteral(QueryContext context) {
      try {
        return type.parseText((String) requireNonNull(value), context);
      } catch (SqlException e) {
        throw e.withPosition(position);
      }
    }
  }

  /** A literal whose value depends on the session, such as a regclass. */
  public static final class SessionLiteral extends BoundExpression {
    private final int index;

    public SessionLiteral(Constant text, int index) {
      super(text.type, text.value, List.of(), SlotSet.EMPTY, 0);
      this.index = index;
    }

    @Override
    public Object evaluate(Frame frame) {
      return frame.literals[index];
    }
  }

  /** A query parameter. {@code $1} has index 0. */
  public static final class Parameter extends BoundExpression {
    public final int index;

    public Parameter(Type type, int index) {
      super(type, index, List.of(), SlotSet.EMPTY, 0);
      this.index = index;
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
      return frame.parameters[index];
    }
  }

  /** An intermediate value that an enclosing construct or an earlier step has stored in a slot. */
  public static final class SlotReference extends BoundExpression {
    public final int slot;

    public SlotReference(Type type, int slot) {
      super(type, null, List.of(), SlotSet.EMPTY, 0);
      this.slot = slot;
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
      return frame.slots[slot];
    }
  }

  /** A cast that changes the type but not the value. */
  public static final class RelabelType extends BoundExpression {
    private final BoundExpression strippedOperand;

    public RelabelType(Type type, BoundExpression operand) {
      super(type, null, List.of(operand), SlotSet.EMPTY, 0);
      this.strippedOperand = operand.stripRelabeling();
    }

    @Override
    public @Nullable Object evaluate(Frame frame) {
      return strippedOperand.evaluate(frame);
    }

    @Override
    public BoundExpression stripRelabeling() {
      return strippedOperand;
    }
  }
}
