package io.seqgate.sql.type;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL data type, with the same OID and name as in PostgreSQL. Each type has exactly one
 * instance, so types are compared with {@code ==}.
 *
 * <p>Values are represented as immutable Java objects: Boolean; Long for integers and object
 * identifiers; Double; BigDecimal; String; byte[]; LocalDate, LocalTime, LocalDateTime, Instant and
 * {@link Interval}; {@link RecordValue}; and List for arrays, which are one-dimensional. Only
 * parameters annotated {@code @Nullable} accept SQL NULL.
 */
public final class Type {
  private static final Map<Long, Type> BY_OID = new TreeMap<>();
  private static final Map<String, Type> BY_NAME = new HashMap<>();

  // Arguments: OID, array type OID, name in pg_type, SQL name, length, category, codec.
  public static final Type BOOL = of(16, 1000, "bool", "boolean", 1, 'B', new BoolCodec());
  public static final Type BYTEA = of(17, 1001, "bytea", "bytea", -1, 'U', new ByteaCodec());
  public static final Type CHAR = of(18, 1002, "char", "\"char\"", 1, 'Z', TextCodec.CHAR);
  public static final Type NAME = of(19, 1003, "name", "name", 64, 'S', TextCodec.TEXT);
  public static final Type INT8 = of(20, 1016, "int8", "bigint", 8, 'N', IntegerCodec.INT8);
  public static final Type INT2 = of(21, 1005, "int2", "smallint", 2, 'N', IntegerCodec.INT2);
  public static final Type INT4 = of(23, 1007, "int4", "integer", 4, 'N', IntegerCodec.INT4);
  public static final Type TEXT = of(25, 1009, "text", "text", -1, 'S', TextCodec.TEXT);
  public static final Type OID = of(26, 1028, "oid", "oid", 4, 'N', IntegerCodec.OID);
  public static final Type XID = of(28, 1011, "xid", "xid", 4, 'U', IntegerCodec.OID);
  public static final Type FLOAT4 = of(700, 1021, "float4", "real", 4, 'N', FloatCodec.FLOAT4);
  public static final Type FLOAT8 =
      of(701, 1022, "float8", "double precision", 8, 'N', FloatCodec.FLOAT8);
  public static final Type INET = of(869, 1041, "inet", "inet", -1, 'I', new InetCodec());
  public static final Type BPCHAR =
      of(1042, 1014, "bpchar", "character", -1, 'S', TextCodec.PADDED);
  public static final Type VARCHAR =
      of(1043, 1015, "varchar", "character varying", -1, 'S', TextCodec.TEXT);
  public static final Type DATE = of(1082, 1182, "date", "date", 4, 'D', DateTimeCodec.DATE);
  public static final Type TIME =
      of(1083, 1183, "time", "time without time zone", 8, 'D', DateTimeCodec.TIME);
  public static final Type TIMESTAMP =
      of(1114, 1115, "timestamp", "timestamp without time zone", 8, 'D', DateTimeCodec.TIMESTAMP);
  public static final Type TIMESTAMPTZ =
      of(1184, 1185, "timestamptz", "timestamp with time zone", 8, 'D', DateTimeCodec.TIMESTAMPTZ);
  public static final Type INTERVAL =
      of(1186, 1187, "interval", "interval", 16, 'T', new IntervalCodec());
  public static final Type NUMERIC =
      of(1700, 1231, "numeric", "numeric", -1, 'N', new NumericCodec());
  public static final Type UUID = of(2950, 2951, "uuid", "uuid", 16, 'U', new UuidCodec());

  public static final Type REGPROC = newOidAliasType(24, 1008, "regproc");
  public static final Type REGPROCEDURE = newOidAliasType(2202, 2207, "regprocedure");
  public static final Type REGOPERATOR = newOidAliasType(2204, 2209, "regoperator");
  public static final Type REGCLASS = newOidAliasType(2205, 2210, "regclass");
  public static final Type REGTYPE = newOidAliasType(2206, 2211, "regtype");
  public static final Type REGNAMESPACE = newOidAliasType(4089, 4090, "regnamespace");
  public static final Type REGROLE = newOidAliasType(4096, 4097, "regrole");

  public static final Type INT2VECTOR = newVectorType(22, 1006, "int2vector", INT2);
  public static final Type OIDVECTOR = newVectorType(30, 1013, "oidvector", OID);

  // Types of catalog columns whose values are only displayed.
  public static final Type PG_NODE_TREE = newOpaqueType(194, 0, "pg_node_tree", -1, 'Z');
  public static final Type ACLITEM = newOpaqueType(1033, 1034, "aclitem", 16, 'U');
  public static final Type PG_LSN = newOpaqueType(3220, 3221, "pg_lsn", 8, 'U');

  // Some drivers fail unless pg_type lists these types. No value can have them.
  public static final Type JSON = of(114, 199, "json", "json", -1, 'U', TextCodec.CATALOG_ONLY);
  public static final Type JSONB =
      of(3802, 3807, "jsonb", "jsonb", -1, 'U', TextCodec.CATALOG_ONLY);

  public static final Type UNKNOWN = of(705, 0, "unknown", "unknown", -2, 'X', TextCodec.TEXT);
  public static final Type VOID = of(2278, 0, "void", "void", 4, 'P', TextCodec.TEXT);
  public static final Type RECORD = of(2249, 2287, "record", "record", -1, 'P', new RecordCodec());

  // Polymorphic pseudo-types, for function signatures.
  public static final Type ANY = of(2276, 0, "any", "\"any\"", 4, 'P', TextCodec.OPAQUE);
  public static final Type ANYARRAY = newOpaqueType(2277, 0, "anyarray", -1, 'P');
  public static final Type ANYELEMENT = newOpaqueType(2283, 0, "anyelement", 4, 'P');
  public static final Type ANYNONARRAY = newOpaqueType(2776, 0, "anynonarray", 4, 'P');
  public static final Type ANYCOMPATIBLE = newOpaqueType(5077, 0, "anycompatible", 4, 'P');
  public static final Type ANYCOMPATIBLEARRAY =
      newOpaqueType(5078, 0, "anycompatiblearray", -1, 'P');

  /** The only value of type void. */
  public static final String VOID_VALUE = "";

  private static final Set<Type> PREFERRED_TYPES =
      Set.of(BOOL, TEXT, OID, FLOAT8, INET, TIMESTAMPTZ, INTERVAL);

  private final int oid;
  private final String name;
  private final String sqlName;
  private final int length;
  private final char category;
  private final TypeCodec codec;
  private final @Nullable Type elementType;
  private final @Nullable Type arrayType;

  private Type(
      int oid,
      int arrayOid,
      String name,
      String sqlName,
      int length,
      char category,
      TypeCodec codec,
      @Nullable Type elementType) {
    this.oid = oid;
    this.name = name;
    this.sqlName = sqlName;
    this.length = length;
    this.category = category;
    this.codec = codec;
    this.elementType = elementType;
    this.arrayType =
        arrayOid == 0
            ? null
            : new Type(arrayOid, 0, "_" + name, sqlName + "[]", -1, 'A', ArrayCodec.ARRAY, this);
    BY_OID.put((long) oid, this);
    BY_NAME.put(name, this);
  }

  private static Type of(
      int oid,
      int arrayOid,
      String name,
      String sqlName,
      int length,
      char category,
      TypeCodec codec) {
    return new Type(oid, arrayOid, name, sqlName, length, category, codec, null);
  }

  private static Type newOidAliasType(int oid, int arrayOid, String name) {
    return of(oid, arrayOid, name, name, 4, 'N', OidAliasCodec.INSTANCE);
  }

  private static Type newVectorType(int oid, int arrayOid, String name, Type elementType) {
    return new Type(oid, arrayOid, name, name, -1, 'A', ArrayCodec.VECTOR, elementType);
  }

  private static Type newOpaqueType(int oid, int arrayOid, String name, int length, char category) {
    return of(oid, arrayOid, name, name, length, category, TextCodec.OPAQUE);
  }

  /** Returns all types, ordered by OID. */
  public static Collection<Type> listAll() {
    return Collections.unmodifiableCollection(BY_OID.values());
  }

  public static @Nullable Type findByOid(long oid) {
    return BY_OID.get(oid);
  }

  /** Returns the type that has the given name in {@code pg_type}, or null. */
  public static @Nullable Type findByName(String name) {
    return BY_NAME.get(name);
  }

  public int getOid() {
    return oid;
  }

  /** Returns the name in {@code pg_type}, such as {@code int8}. */
  public String getName() {
    return name;
  }

  /** Returns the name that messages use, such as {@code bigint}. */
  public String getSqlName() {
    return sqlName;
  }

  /** Returns the length in bytes, or a negative number for a variable-length type. */
  public int getLength() {
    return length;
  }

  /** Returns {@code pg_type.typcategory}: N for numbers, S for strings, A for arrays and so on. */
  public char getCategory() {
    return category;
  }

  public boolean isString() {
    return category == 'S';
  }

  /** Returns whether overload resolution prefers this type to the others in its category. */
  public boolean isPreferred() {
    return PREFERRED_TYPES.contains(this);
  }

  /** Returns whether this is a pseudo-type that is resolved from a call's argument types. */
  public boolean isPolymorphic() {
    return category == 'P' && this != VOID && this != RECORD;
  }

  /**
   * Returns whether this is an OID alias type, such as regclass, whose text format is an object's
   * name.
   */
  public boolean isOidAlias() {
    return codec == OidAliasCodec.INSTANCE;
  }

  public boolean isArray() {
    return elementType != null;
  }

  /** Returns the element type. Requires {@link #isArray}. */
  public Type getElementType() {
    return requireNonNull(elementType);
  }

  /** Returns the subscript of the first element of an array of this type. */
  public int getLowerBound() {
    return codec == ArrayCodec.VECTOR ? 0 : 1;
  }

  public boolean hasArrayType() {
    return arrayType != null;
  }

  public Type getArrayType() {
    if (arrayType != null) {
      return arrayType;
    }
    throw isArray()
        ? ArrayCodec.newMultidimensionalError()
        : new SqlException(
            SqlState.UNDEFINED_OBJECT, "could not find array type for data type " + sqlName);
  }

  public Object parseText(String text, TypeEnvironment environment) {
    return codec.parseText(this, text, environment);
  }

  public String formatText(Object value, TypeEnvironment environment) {
    return codec.formatText(this, value, environment);
  }

  /** Decodes a parameter value that a client sent in the text or binary format. */
  public Object readParameter(byte[] bytes, boolean binary, TypeEnvironment environment) {
    ByteBuffer input = ByteBuffer.wrap(bytes);
    if (!binary) {
      return parseText(TextCodec.decodeUtf8(input), environment);
    }
    Object value;
    try {
      value = codec.decodeBinary(this, input, environment);
    } catch (BufferUnderflowException _) {
      throw new SqlException(SqlState.PROTOCOL_VIOLATION, "insufficient data left in message");
    }
    if (input.hasRemaining()) {
      throw TypeCodec.newInvalidBinaryError(this);
    }
    return value;
  }

  /** Writes one field of a result row. Writing an integer allocates nothing. */
  public void writeField(
      @Nullable Object value, boolean binary, ValueSink sink, TypeEnvironment environment) {
    if (value == null) {
      sink.writeNull();
    } else if (codec instanceof IntegerCodec integerCodec) {
      integerCodec.writeField((Long) value, binary, sink);
    } else if (binary) {
      sink.writeBytes(codec.encodeBinary(this, value, environment));
    } else {
      sink.writeText(formatText(value, environment));
    }
  }

  /** Compares two values of this type. Text is ordered by its UTF-8 bytes. */
  public int compare(Object left, Object right) {
    return codec.compare(this, left, right);
  }

  /**
   * Returns an object whose {@code equals} and {@code hashCode} are consistent with {@link
   * #compare}, or null for NULL.
   */
  public @Nullable Object toHashKey(@Nullable Object value) {
    return value == null ? null : codec.toHashKey(this, value);
  }

  TypeCodec getCodec() {
    return codec;
  }

  @Override
  public String toString() {
    return sqlName;
  }
}
