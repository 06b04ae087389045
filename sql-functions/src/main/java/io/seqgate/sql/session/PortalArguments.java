package io.seqgate.sql.session;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.type.Type;
import io.seqgate.sql.type.TypeEnvironment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameter values and format codes of a Bind message. */
record PortalArguments(
    List<byte @Nullable []> parameters, FormatCodes parameterFormats, FormatCodes resultFormats) {
  static final PortalArguments NONE =
      new PortalArguments(List.of(), FormatCodes.TEXT, FormatCodes.TEXT);

  /** Resolves the type OIDs of a Parse message. OID 0 means that the type is to be inferred. */
  static List<Type> resolveTypes(List<Integer> oids) {
    return oids.isEmpty() ? List.of() : oids.stream().map(PortalArguments::resolveType).toList();
  }

  void checkCounts(String name, PreparedStatement statement) {
    int actualCount = parameters.size();
    int expectedCount = statement.parameterTypes().size();
    List<Column> columns = statement.columns();
    if (!parameterFormats.isValidFor(actualCount)) {
      throw newProtocolViolation(
          "has %d parameter formats but %d parameters"
              .formatted(parameterFormats.codes().size(), actualCount));
    }
    if (actualCount != expectedCount) {
      throw newProtocolViolation(
          "supplies %d parameters, but prepared statement \"%s\" requires %d"
              .formatted(actualCount, name, expectedCount));
    }
    if (columns != null && !resultFormats.isValidFor(columns.size())) {
      throw newProtocolViolation(
          "has %d result formats but query has %d columns"
              .formatted(resultFormats.codes().size(), columns.size()));
    }
  }

  @Nullable Object[] decodeValues(PreparedStatement statement, TypeEnvironment environment) {
    if (parameters.isEmpty()) {
      return StatementManager.NO_PARAMETERS;
    }
    @Nullable Object[] values = new Object[parameters.size()];
    for (int i = 0; i < values.length; i++) {
      byte[] encodedValue = parameters.get(i);
      boolean binary = parameterFormats.test(i);
      values[i] =
          encodedValue == null
              ? null
              : statement.parameterTypes().get(i).readParameter(encodedValue, binary, environment);
    }
    return values;
  }

  int getSizeInBytes() {
    int byteCount = 0;
    for (int i = 0; i < parameters.size(); i++) {
      byte[] encodedValue = parameters.get(i);
      byteCount += encodedValue == null ? 0 : encodedValue.length;
    }
    return byteCount;
  }

  private static Type resolveType(int oid) {
    Type type = oid == 0 ? Type.UNKNOWN : Type.findByOid(oid);
    if (type == null) {
      throw SqlException.newUnsupportedError(
          "a parameter of the type with OID " + Integer.toUnsignedString(oid));
    }
    return type;
  }

  private static SqlException newProtocolViolation(String message) {
    return new SqlException(SqlState.PROTOCOL_VIOLATION, "bind message " + message);
  }
}
