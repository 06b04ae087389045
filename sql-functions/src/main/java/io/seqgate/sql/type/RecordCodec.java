package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/**
 * The codec of record, which supports output only. The text format is {@code (1,50,50)}. The binary
 * format is the field count, followed by each field's type OID and value.
 */
final class RecordCodec implements TypeCodec {
  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    throw newInputUnsupportedError();
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    throw newInputUnsupportedError();
  }

  private static SqlException newInputUnsupportedError() {
    return new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED, "input of anonymous composite types is not implemented");
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    RecordValue record = (RecordValue) value;
    StringJoiner output = new StringJoiner(",", "(", ")");
    int length = 0;
    for (int i = 0; i < record.fields().size(); i++) {
      Object field = record.fields().get(i);
      String text =
          field == null ? "" : quoteIfNeeded(record.types().get(i).formatText(field, environment));
      // Each nesting level doubles the quotes inside it, so the length can grow exponentially.
      length = SizeLimits.checkTextLength((long) length + text.length());
      output.add(text);
    }
    return output.toString();
  }

  private static String quoteIfNeeded(String text) {
    return ValueLists.needsQuotes(text, "\"\\(),")
        ? '"' + text.replace("\\", "\\\\").replace("\"", "\"\"") + '"'
        : text;
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    RecordValue record = (RecordValue) value;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ValueLists.writeInt(output, record.fields().size());
    for (int i = 0; i < record.fields().size(); i++) {
      ValueLists.writeInt(output, record.types().get(i).getOid());
      ValueLists.writeValue(output, record.types().get(i), record.fields().get(i), environment);
    }
    return output.toByteArray();
  }

  @Override
  public int compare(Type type, Object left, Object right) {
    RecordValue leftRecord = (RecordValue) left;
    RecordValue rightRecord = (RecordValue) right;
    if (!leftRecord.types().equals(rightRecord.types())) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH, "cannot compare records with dissimilar column types");
    }
    return ValueLists.compare(leftRecord.types()::get, leftRecord.fields(), rightRecord.fields());
  }

  @Override
  public Object toHashKey(Type type, Object value) {
    RecordValue record = (RecordValue) value;
    return ValueLists.toHashKey(record.types()::get, record.fields());
  }
}
