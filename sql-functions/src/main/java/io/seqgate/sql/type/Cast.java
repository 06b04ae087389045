package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A conversion from one type to another.
 *
 * @param mode the least permissive mode in which the cast is allowed
 * @param isStable whether the result depends on session state, in which case it must not be folded
 *     into a plan that sessions share
 */
public record Cast(Mode mode, boolean isStable, Conversion conversion) {
  static final Conversion IDENTITY_CONVERSION = (value, _) -> value;

  /**
   * The context in which a cast is requested. Each mode also allows the casts of the modes before
   * it.
   */
  public enum Mode {
    IMPLICIT,
    ASSIGNMENT,
    EXPLICIT
  }

  /** Converts a non-null value. */
  public interface Conversion {
    Object apply(Object value, TypeEnvironment environment);
  }

  /** Returns the cast, or null if PostgreSQL does not allow it in {@code mode}. */
  public static @Nullable Cast findCast(Type sourceType, Type targetType, Mode mode) {
    Cast cast = CastTable.findCast(sourceType, targetType);
    return cast != null && cast.mode.compareTo(mode) <= 0 ? cast : null;
  }

  /**
   * Returns the cast that applies type modifiers, which is the last step of an explicit cast to a
   * type such as {@code varchar(3)} or {@code numeric(5, 2)}. {@code modifiers} must not be empty.
   */
  public static Cast createModifierCast(Type type, List<Integer> modifiers) {
    if (type.isArray()) {
      return createModifierCast(type.getElementType(), modifiers).toArrayCast();
    }
    return new Cast(
        Mode.EXPLICIT, type == Type.TIMESTAMPTZ, TypeModifiers.createConversion(type, modifiers));
  }

  /**
   * Returns the type to which all branches of a construct such as CASE or UNION are cast.
   *
   * @param construct the construct's name, for error messages
   */
  public static Type resolveCommonType(String construct, List<Type> types) {
    Type commonType = Type.UNKNOWN;
    for (Type type : types) {
      if (commonType == Type.UNKNOWN) {
        commonType = type;
      } else if (type != Type.UNKNOWN && type != commonType) {
        boolean canWiden = findCast(commonType, type, Mode.IMPLICIT) != null;
        boolean canNarrow = findCast(type, commonType, Mode.IMPLICIT) != null;
        if (type.getCategory() != commonType.getCategory()) {
          throw new SqlException(
              SqlState.DATATYPE_MISMATCH,
              construct + " types " + commonType + " and " + type + " cannot be matched");
        }
        if (!canWiden && !canNarrow) {
          throw new SqlException(
              SqlState.CANNOT_COERCE,
              construct + " could not convert type " + type + " to " + commonType);
        }
        commonType = canNarrow ? commonType : type;
      }
    }
    return commonType == Type.UNKNOWN ? Type.TEXT : commonType;
  }

  public Object apply(Object value, TypeEnvironment environment) {
    return conversion.apply(value, environment);
  }

  /** Returns whether the cast returns its input unchanged. */
  @SuppressWarnings("ReferenceEquality") // IDENTITY_CONVERSION is a sentinel.
  public boolean isIdentity() {
    return conversion == IDENTITY_CONVERSION;
  }

  Cast toArrayCast() {
    return isIdentity() ? this : new Cast(mode, isStable, this::applyToElements);
  }

  private Object applyToElements(Object array, TypeEnvironment environment) {
    return ((List<?>) array)
        .stream().map(element -> element == null ? null : apply(element, environment)).toList();
  }
}
