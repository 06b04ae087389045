package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/**
 * The codec of array types. The binary format is a header of int32 fields (dimension count,
 * has-nulls flag, element type OID, length, lower bound), followed by the elements. An empty array
 * has zero dimensions, and so no length or lower bound.
 */
enum ArrayCodec implements TypeCodec {
  /** An ordinary array, with the text format {@code {1,2,NULL}}. */
  ARRAY,
  /** int2vector and oidvector, with the text format {@code 1 2}. Subscripts start at 0. */
  VECTOR;

  static SqlException newMultidimensionalError() {
    return new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED, "multidimensional arrays are not supported");
  }

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    List<?> elementTexts =
        this == VECTOR
            ? Collections.list(new StringTokenizer(text))
            : new ArrayLiteralParser(text).parseElements();
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object element : elementTexts) {
      elements.add(
          element == null ? null : type.getElementType().parseText((String) element, environment));
    }
    return elements;
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    StringBuilder output = new StringBuilder();
    for (Object element : (List<?>) value) {
      output.append(output.isEmpty() ? "" : this == VECTOR ? " " : ",");
      output.append(
          element == null
              ? "NULL"
              : quoteIfNeeded(type.getElementType().formatText(element, environment)));
      SizeLimits.checkTextLength(output.length());
    }
    return this == VECTOR ? output.toString() : "{" + output + "}";
  }

  private static String quoteIfNeeded(String text) {
    return ValueLists.needsQuotes(text, "\"\\{},") || text.equalsIgnoreCase("null")
        ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : text;
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    int dimensionCount = input.getInt();
    input.getInt(); // The has-nulls flag is redundant.
    int elementOid = input.getInt();
    if (elementOid != type.getElementType().getOid()) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH,
          "binary data has array element type "
              + Integer.toUnsignedString(elementOid)
              + " instead of expected "
              + type.getElementType().getOid()
              + " ("
              + type.getElementType()
              + ")");
    }
    List<@Nullable Object> elements = new ArrayList<>();
    if (dimensionCount == 0) {
      return elements;
    }
    if (dimensionCount != 1) {
      throw dimensionCount > 1 ? newMultidimensionalError() : TypeCodec.newInvalidBinaryError(type);
    }
    int elementCount = SizeLimits.checkArrayLength(input.getInt());
    input.getInt(); // The lower bound is ignored.
    while (elements.size() < elementCount) {
      int length = input.getInt();
      if (length < -1 || length > input.remaining()) {
        throw TypeCodec.newInvalidBinaryError(type);
      }
      byte[] bytes = new byte[Math.max(length, 0)];
      input.get(bytes);
      elements.add(
          length < 0 ? null : type.getElementType().readParameter(bytes, true, environment));
    }
    return elements;
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    List<?> elements = (List<?>) value;
    boolean hasDimension = !elements.isEmpty() || this == VECTOR;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ValueLists.writeInt(output, hasDimension ? 1 : 0);
    ValueLists.writeInt(output, elements.stream().anyMatch(Objects::isNull) ? 1 : 0);
    ValueLists.writeInt(output, type.getElementType().getOid());
    if (hasDimension) {
      ValueLists.writeInt(output, elements.size());
      ValueLists.writeInt(output, type.getLowerBound());
    }
    for (Object element : elements) {
      ValueLists.writeValue(output, type.getElementType(), element, environment);
      SizeLimits.checkTextLength(output.size() / 4);
    }
    return output.toByteArray();
  }

  @Override
  public int compare(Type type, Object left, Object right) {
    return ValueLists.compare(_ -> type.getElementType(), (List<?>) left, (List<?>) right);
  }

  @Override
  public Object toHashKey(Type type, Object value) {
    return ValueLists.toHashKey(_ -> type.getElementType(), (List<?>) value);
  }
}
