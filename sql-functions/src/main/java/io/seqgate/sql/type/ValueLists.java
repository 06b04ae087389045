package io.seqgate.sql.type;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Operations on lists of nullable values, shared by the array and record codecs. */
final class ValueLists {
  private ValueLists() {}

  static void writeInt(ByteArrayOutputStream output, int value) {
    output.writeBytes(ByteBuffer.allocate(4).putInt(value).array());
  }

  /** Writes the value's length, or -1 for null, followed by its binary format. */
  static void writeValue(
      ByteArrayOutputStream output,
      Type type,
      @Nullable Object value,
      TypeEnvironment environment) {
    if (value == null) {
      writeInt(output, -1);
    } else {
      byte[] bytes = type.getCodec().encodeBinary(type, value, environment);
      writeInt(output, bytes.length);
      output.writeBytes(bytes);
    }
  }

  static boolean needsQuotes(String text, String specialCharacters) {
    return text.isEmpty()
        || text.chars()
            .anyMatch(c -> specialCharacters.indexOf(c) >= 0 || Character.isWhitespace(c));
  }

  /** Compares lexicographically. Null is greater than every other value. */
  static int compare(IntFunction<Type> typeAtIndex, List<?> left, List<?> right) {
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      Object leftValue = left.get(i);
      Object rightValue = right.get(i);
      int comparison =
          leftValue == null || rightValue == null
              ? Boolean.compare(leftValue == null, rightValue == null)
              : typeAtIndex.apply(i).compare(leftValue, rightValue);
      if (comparison != 0) {
        return comparison;
      }
    }
    return Integer.compare(left.size(), right.size());
  }

  static Object toHashKey(IntFunction<Type> typeAtIndex, List<?> values) {
    List<@Nullable Object> keys = new ArrayList<>(values.size());
    for (Object value : values) {
      keys.add(typeAtIndex.apply(keys.size()).toHashKey(value));
    }
    return keys;
  }
}
