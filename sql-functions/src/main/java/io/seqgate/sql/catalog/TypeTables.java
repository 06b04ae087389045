package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Roles;
import io.seqgate.sql.catalog.Procedure.Argument;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.Routine.Parameter;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system relations that list types and functions. */
final class TypeTables {
  private static final long INTERNAL_LANGUAGE = 12;
  private static final long DEFAULT_COLLATION = 100;
  private static final long C_COLLATION = 950;

  private TypeTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(definePgType(), definePgProc(), definePgLanguage(), definePgCollation());
  }

  private static RelationBuilder<?> definePgType() {
    return RelationBuilder.of("pg_type", (_, _) -> Type.listAll().stream())
        .column("oid", type -> (long) type.getOid())
        .column("typname", Type::getName)
        .constantColumn("typnamespace", Schemas.getOid(Schemas.PG_CATALOG))
        .constantColumn("typowner", Roles.DATABASE_OWNER.getId())
        .column("typlen", type -> (long) type.getLength())
        .column("typbyval", TypeTables::isPassedByValue)
        .column("typtype", type -> isPseudo(type) ? "p" : "b")
        .column(
            "typcategory",
            type -> type.isArray() && isPseudo(type) ? "P" : String.valueOf(type.getCategory()))
        .column("typispreferred", Type::isPreferred)
        .constantColumn("typisdefined", true)
        .constantColumn("typdelim", ",")
        .column("typelem", TypeTables::getElementOid)
        .column("typarray", type -> type.hasArrayType() ? (long) type.getArrayType().getOid() : 0L)
        .column("typinput", type -> Procedure.getSupportFunctionOid(type, "in"))
        .column("typoutput", type -> Procedure.getSupportFunctionOid(type, "out"))
        .column("typreceive", type -> Procedure.getSupportFunctionOid(type, "recv"))
        .column("typsend", type -> Procedure.getSupportFunctionOid(type, "send"))
        .column("typalign", TypeTables::getAlignment)
        .column("typstorage", TypeTables::getStorage)
        .constantColumn("typtypmod", -1L)
        .column("typcollation", TypeTables::getCollationOid);
  }

  private static long getElementOid(Type type) {
    return type.isArray()
        ? type.getElementType().getOid()
        : type == Type.NAME ? Type.CHAR.getOid() : 0;
  }

  private static boolean isPseudo(Type type) {
    return type.isArray()
        ? isPseudo(type.getElementType())
        : type.getCategory() == 'P' || type == Type.UNKNOWN;
  }

  static boolean isPassedByValue(Type type) {
    return type.getLength() > 0 && type.getLength() <= Long.BYTES;
  }

  static String getAlignment(Type type) {
    return switch (type.getLength()) {
      case 1, 64 -> "c";
      case 2 -> "s";
      case 8, 16 -> "d";
      default -> type.isArray() && getAlignment(type.getElementType()).equals("d") ? "d" : "i";
    };
  }

  static String getStorage(Type type) {
    return type.getLength() == -1 ? "x" : "p";
  }

  static long getCollationOid(Type type) {
    if (type.isArray()) {
      return getCollationOid(type.getElementType());
    }
    return type == Type.NAME ? C_COLLATION : type.isString() ? DEFAULT_COLLATION : 0;
  }

  private static RelationBuilder<?> definePgProc() {
    return RelationBuilder.of("pg_proc", TypeTables::readProcedures)
        .estimatedRowCount(500)
        .lookupColumn("oid", 1)
        .column("oid", Procedure::oid)
        .column("proname", Procedure::getName)
        .column("pronamespace", procedure -> Schemas.getOid(procedure.routine().schema()))
        .constantColumn("proowner", Roles.DATABASE_OWNER.getId())
        .constantColumn("prolang", INTERNAL_LANGUAGE)
        .constantColumn("procost", 1.0)
        .column(
            "provariadic",
            procedure -> procedure.routine().variadic() ? (long) Type.ANY.getOid() : 0L)
        .column("prokind", Procedure::getKind)
        .column("proisstrict", procedure -> procedure.routine().strict())
        .column("proretset", Procedure::returnsSet)
        .column("provolatile", procedure -> getVolatilityCode(procedure.routine()))
        .constantColumn("proparallel", "u")
        .column("pronargs", procedure -> (long) procedure.routine().parameters().size())
        .column(
            "pronargdefaults",
            procedure -> streamParameters(procedure).filter(Parameter::optional).count())
        .column("prorettype", procedure -> (long) procedure.routine().result().getOid())
        .column(
            "proargtypes",
            procedure ->
                streamParameters(procedure)
                    .map(argument -> (long) argument.type().getOid())
                    .toList())
        .column(
            "proallargtypes",
            procedure ->
                mapArgumentsUnlessAllInput(procedure, argument -> (long) argument.type().getOid()))
        .column("proargmodes", procedure -> mapArgumentsUnlessAllInput(procedure, Argument::mode))
        .column("proargnames", TypeTables::listArgumentNames)
        .column("prosrc", Procedure::getName);
  }

  private static Stream<Procedure> readProcedures(ScanRequest scan, SessionContext session) {
    Set<Object> oids = scan.getAllowedValues("oid");
    return oids == null
        ? Procedure.streamAll(session)
        : oids.stream().flatMap(oid -> Stream.ofNullable(Procedure.findByOid(session, (Long) oid)));
  }

  private static Stream<Parameter> streamParameters(Procedure procedure) {
    return procedure.routine().parameters().stream();
  }

  private static String getVolatilityCode(Routine routine) {
    return switch (routine.volatility()) {
      case IMMUTABLE -> "i";
      case STABLE -> "s";
      case VOLATILE -> "v";
    };
  }

  private static @Nullable List<?> mapArgumentsUnlessAllInput(
      Procedure procedure, Function<Argument, ?> mapper) {
    List<Argument> arguments = procedure.listArguments();
    return arguments.stream().allMatch(argument -> argument.mode().equals("i"))
        ? null
        : arguments.stream().map(mapper).toList();
  }

  private static @Nullable List<String> listArgumentNames(Procedure procedure) {
    List<String> names = procedure.listArguments().stream().map(Argument::name).toList();
    return names.stream().allMatch(String::isEmpty) ? null : names;
  }

  private static RelationBuilder<?> definePgLanguage() {
    return RelationBuilder.of("pg_language", (_, _) -> Stream.of("internal"))
        .constantColumn("oid", INTERNAL_LANGUAGE)
        .column("lanname", name -> name)
        .constantColumn("lanowner", Roles.DATABASE_OWNER.getId());
  }

  private static RelationBuilder<?> definePgCollation() {
    return RelationBuilder.of("pg_collation", (_, _) -> Stream.of(DEFAULT_COLLATION, C_COLLATION))
        .column("oid", oid -> oid)
        .column("collname", oid -> oid == C_COLLATION ? "C" : "default")
        .constantColumn("collnamespace", Schemas.getOid(Schemas.PG_CATALOG))
        .constantColumn("collowner", Roles.DATABASE_OWNER.getId())
        .column("collprovider", oid -> oid == C_COLLATION ? "c" : "d")
        .constantColumn("collisdeterministic", true)
        .constantColumn("collencoding", -1L);
  }
}
