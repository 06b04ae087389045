package io.seqgate.sql.function;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.SizeLimits;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Operators and functions on arrays. */
final class ArrayFunctions {
  private static final String ARRAY_TYPE = "anycompatiblearray";
  private static final String ARRAY_ARRAY_SIGNATURE =
      "(" + ARRAY_TYPE + ", " + ARRAY_TYPE + ") " + ARRAY_TYPE + " nullable";
  private static final String ARRAY_ELEMENT_SIGNATURE =
      "(" + ARRAY_TYPE + ", anycompatible) " + ARRAY_TYPE + " nullable";
  private static final String ELEMENT_ARRAY_SIGNATURE =
      "(anycompatible, " + ARRAY_TYPE + ") " + ARRAY_TYPE + " nullable";

  private ArrayFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    for (String signature :
        List.of(
            "||" + ARRAY_ARRAY_SIGNATURE,
            "||" + ARRAY_ELEMENT_SIGNATURE,
            "||" + ELEMENT_ARRAY_SIGNATURE)) {
      routines.addScalar(signature, ArrayFunctions::concatArrays);
    }
    routines.addScalar("array_cat" + ARRAY_ARRAY_SIGNATURE, ArrayFunctions::concatArrays);
    routines.addScalar("array_append" + ARRAY_ELEMENT_SIGNATURE, ArrayFunctions::concatArrays);
    routines.addScalar("array_prepend" + ELEMENT_ARRAY_SIGNATURE, ArrayFunctions::concatArrays);
    routines.addScalar("array_remove" + ARRAY_ELEMENT_SIGNATURE, ArrayFunctions::removeElement);
    routines.addScalar(
        "array_position(" + ARRAY_TYPE + ", anycompatible) int4 nullable",
        ArrayFunctions::findPosition);
    routines.addScalar(
        "@>(anyarray, anyarray) bool",
        call -> getNonNullKeys(call, 0).containsAll(listKeys(call, 1)));
    routines.addScalar(
        "<@(anyarray, anyarray) bool",
        call -> getNonNullKeys(call, 1).containsAll(listKeys(call, 0)));
    routines.addScalar(
        "&&(anyarray, anyarray) bool",
        call -> !Collections.disjoint(getNonNullKeys(call, 0), getNonNullKeys(call, 1)));
    routines.addScalar("cardinality(anyarray) int4", call -> (long) call.getArray(0).size());
    routines.addScalar(
        "array_ndims(anyarray) int4", call -> call.getArray(0).isEmpty() ? null : 1L);
    routines.addScalar(
        "array_length(anyarray, int4) int4",
        call -> getIfDimensionExists(call, call.getArray(0).size()));
    routines.addScalar(
        "array_lower(anyarray, int4) int4",
        call -> getIfDimensionExists(call, call.getArgumentType(0).getLowerBound()));
    routines.addScalar(
        "array_upper(anyarray, int4) int4",
        call -> getIfDimensionExists(call, getUpperBound(call)));
    routines.addScalar("array_to_string(anyarray, text) text stable", ArrayFunctions::joinElements);
    routines.addScalar(
        "array_to_string(anyarray, text, text) text stable nullable", ArrayFunctions::joinElements);
    routines.addScalar("string_to_array(text, text) _text nullable", ArrayFunctions::splitString);

    for (Type arrayType :
        List.of(
            Type.INT2VECTOR, Type.INT2.getArrayType(), Type.OIDVECTOR, Type.OID.getArrayType())) {
      routines.addSetReturning(
          "information_schema._pg_expandarray(%s) record(x %s, n int4)"
              .formatted(arrayType.getName(), arrayType.getElementType().getName()),
          call -> enumerateElements(call.getArray(0)));
    }
    routines.addSetReturning("unnest(anyarray) anyelement", call -> call.getArray(0).iterator());
    routines.addSetReturning(
        "generate_subscripts(anyarray, int4) int4",
        call ->
            LongStream.rangeClosed(
                    call.getArgumentType(0).getLowerBound(),
                    call.getLong(1) == 1 ? getUpperBound(call) : -1)
                .iterator());
  }

  private static Iterator<?> enumerateElements(List<?> elements) {
    return IntStream.range(0, elements.size())
        .mapToObj(i -> new @Nullable Object[] {elements.get(i), i + 1L})
        .iterator();
  }

  private static long getUpperBound(RoutineCall call) {
    return call.getArgumentType(0).getLowerBound() + call.getArray(0).size() - 1L;
  }

  /**
   * Returns {@code value} if the dimension in the second argument exists, and otherwise null. An
   * empty array has no dimensions; every other array has one.
   */
  private static @Nullable Long getIfDimensionExists(RoutineCall call, long value) {
    return call.getLong(1) == 1 && !call.getArray(0).isEmpty() ? value : null;
  }

  /** Treats a NULL array as empty, but returns NULL if both arguments are NULL arrays. */
  private static @Nullable Object concatArrays(RoutineCall call) {
    List<@Nullable Object> elements = new ArrayList<>();
    int nullArrayCount = 0;
    for (int i = 0; i < 2; i++) {
      if (!call.getArgumentType(i).isArray()) {
        elements.add(call.getNullable(i));
      } else if (call.getNullable(i) == null) {
        nullArrayCount++;
      } else {
        elements.addAll(call.getArray(i));
      }
    }
    SizeLimits.checkArrayLength(elements.size());
    return nullArrayCount == 2 ? null : elements;
  }

  private static @Nullable Object removeElement(RoutineCall call) {
    if (call.getNullable(0) == null) {
      return null;
    }
    Type elementType = call.getArgumentType(1);
    Object removedKey = elementType.toHashKey(call.getNullable(1));
    return call.getArray(0).stream()
        .filter(element -> !Objects.equals(elementType.toHashKey(element), removedKey))
        .toList();
  }

  private static @Nullable Object findPosition(RoutineCall call) {
    int index =
        call.getNullable(0) == null
            ? -1
            : listKeys(call, 0).indexOf(call.getArgumentType(1).toHashKey(call.getNullable(1)));
    return index < 0 ? null : (long) index + call.getArgumentType(0).getLowerBound();
  }

  private static List<?> listKeys(RoutineCall call, int index) {
    return (List<?>) requireNonNull(call.getArgumentType(index).toHashKey(call.getValue(index)));
  }

  /**
   * Returns the hash keys of an array's elements, excluding NULL, which is not equal to any value.
   */
  private static Set<?> getNonNullKeys(RoutineCall call, int index) {
    Set<?> keys = new HashSet<>(listKeys(call, index));
    keys.remove(null);
    return keys;
  }

  /** Implements {@code string_to_array}. A NULL separator splits the text into characters. */
  private static @Nullable Object splitString(RoutineCall call) {
    if (!(call.getNullable(0) instanceof String text)) {
      return null;
    }
    if (text.isEmpty() || call.getNullable(1) == null) {
      SizeLimits.checkArrayLength(TextOperations.countCharacters(text));
      return text.codePoints().mapToObj(Character::toString).toList();
    }
    return TextOperations.splitText(text, call.getString(1));
  }

  private static @Nullable Object joinElements(RoutineCall call) {
    if (call.getNullable(0) == null || call.getNullable(1) == null) {
      return null;
    }
    List<String> parts = new ArrayList<>();
    long length = 0;
    for (Object element : call.getArray(0)) {
      if (element != null || (call.getArgumentCount() > 2 && call.getNullable(2) != null)) {
        String part =
            element == null
                ? call.getString(2)
                : call.getArgumentType(0).getElementType().formatText(element, call.getContext());
        length = SizeLimits.checkTextLength(length + part.length());
        parts.add(part);
      }
    }
    return TextOperations.joinParts(call.getString(1), parts);
  }
}
