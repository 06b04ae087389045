package io.seqgate.sql.catalog;

import static java.util.stream.Collectors.joining;

import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The functions that clients call in their system catalog queries. */
public final class CatalogFunctions {
  /**
   * The signatures of functions that describe objects that Seqgate does not have, or sizes that it
   * does not measure. They return NULL, as PostgreSQL does for an object that does not exist.
   */
  private static final String ALWAYS_NULL_SIGNATURES =
      """
      col_description(oid, int4) text
      pg_get_constraintdef(oid) text
      pg_get_constraintdef(oid, bool) text
      pg_get_expr(pg_node_tree, oid) text
      pg_get_expr(pg_node_tree, oid, bool) text
      pg_get_function_sqlbody(oid) text
      pg_get_functiondef(oid) text
      pg_get_indexdef(oid) text
      pg_get_indexdef(oid, int4, bool) text
      pg_get_partkeydef(oid) text
      pg_get_ruledef(oid) text
      pg_get_ruledef(oid, bool) text
      pg_get_statisticsobjdef_columns(oid) text
      pg_get_triggerdef(oid) text
      pg_get_triggerdef(oid, bool) text
      pg_get_viewdef(oid) text
      pg_get_viewdef(oid, bool) text
      pg_conversion_is_visible(oid) bool
      pg_opclass_is_visible(oid) bool
      pg_operator_is_visible(oid) bool
      pg_opfamily_is_visible(oid) bool
      pg_statistics_obj_is_visible(oid) bool
      pg_ts_config_is_visible(oid) bool
      pg_ts_dict_is_visible(oid) bool
      pg_ts_parser_is_visible(oid) bool
      pg_ts_template_is_visible(oid) bool
      pg_database_size(name) int8
      pg_database_size(oid) int8
      pg_indexes_size(regclass) int8
      pg_relation_size(regclass) int8
      pg_table_size(regclass) int8
      pg_tablespace_size(oid) int8
      pg_total_relation_size(regclass) int8
      """;

  private static final Set<SqlState> NOT_FOUND_STATES =
      Set.of(
          SqlState.UNDEFINED_TABLE,
          SqlState.UNDEFINED_OBJECT,
          SqlState.UNDEFINED_FUNCTION,
          SqlState.AMBIGUOUS_FUNCTION,
          SqlState.INVALID_SCHEMA_NAME,
          SqlState.INVALID_NAME,
          SqlState.INVALID_TEXT_REPRESENTATION,
          SqlState.NAME_TOO_LONG);

  private CatalogFunctions() {}

  public static void declareFunctions(RoutineListBuilder routines) {
    ALWAYS_NULL_SIGNATURES
        .lines()
        .forEach(signature -> routines.addScalar(signature + " stable", _ -> null));
    declareNameFunctions(routines);
    declareObjectFunctions(routines);
    ServerFunctions.declareFunctions(routines);
    AclFunctions.declareFunctions(routines);
  }

  private static void declareNameFunctions(RoutineListBuilder routines) {
    for (Type type : Type.listAll().stream().filter(Type::isOidAlias).toList()) {
      routines.addScalar("to_" + type + "(text) " + type + " stable", CatalogFunctions::findOid);
    }
    routines.addScalar(
        "pg_typeof(any) regtype stable nullable", call -> (long) call.getArgumentType(0).getOid());
    routines.addScalar(
        "format_type(oid, int4) text stable nullable",
        call -> call.getNullable(0) == null ? null : formatType(call.getLong(0)));
    routines.addScalar(
        "oidvectortypes(oidvector) text stable",
        call ->
            call.getArray(0).stream().map(oid -> formatType((Long) oid)).collect(joining(", ")));
    routines.addScalar(
        "pg_get_userbyid(oid) name stable",
        call -> Roles.getRoleName(SessionContext.of(call).getStoreTransaction(), call.getLong(0)));
    routines.addScalar(
        "pg_table_is_visible(oid) bool stable",
        call -> isRelationVisible(SessionContext.of(call), call.getLong(0)));
    routines.addScalar(
        "pg_type_is_visible(oid) bool stable",
        call -> Type.findByOid(call.getLong(0)) == null ? null : true);
    routines.addScalar("pg_collation_is_visible(oid) bool stable", _ -> true);
    routines.addScalar(
        "pg_function_is_visible(oid) bool stable",
        call ->
            getFunctionProperty(call, procedure -> procedure.isVisible(SessionContext.of(call))));
    routines.addSetReturning(
        "pg_get_keywords() record(word text, catcode char, barelabel bool, catdesc text, baredesc"
            + " text) stable",
        _ ->
            Identifiers.KEYWORDS.entrySet().stream()
                .map(CatalogFunctions::toKeywordRow)
                .iterator());
  }

  private static void declareObjectFunctions(RoutineListBuilder routines) {
    routines.addScalar("obj_description(oid) text stable", CatalogFunctions::getComment);
    routines.addScalar("obj_description(oid, name) text stable", CatalogFunctions::getComment);
    routines.addScalar("shobj_description(oid, name) text stable", CatalogFunctions::getComment);
    routines.addScalar(
        "pg_get_function_result(oid) text stable",
        call ->
            getFunctionProperty(
                call,
                procedure ->
                    (procedure.returnsSet() ? "SETOF " : "") + procedure.routine().result()));
    routines.addScalar(
        "pg_get_function_arguments(oid) text stable",
        call -> getFunctionProperty(call, procedure -> procedure.formatArguments(true)));
    routines.addScalar(
        "pg_get_function_identity_arguments(oid) text stable",
        call -> getFunctionProperty(call, procedure -> procedure.formatArguments(false)));
    routines.addScalar(
        "pg_sequence_last_value(regclass) int8 volatile", CatalogFunctions::getLastValue);
    routines.addScalar(
        "pg_sequence_parameters(oid) record(start_value int8, minimum_value int8, maximum_value"
            + " int8, increment int8, cycle_option bool, cache_size int8, data_type oid) stable",
        call -> getSequenceParameters(SessionContext.of(call), call.getLong(0)));
    routines.addScalar(
        "pg_get_serial_sequence(text, text) text stable", CatalogFunctions::rejectSerialSequence);
    routines.addScalar("pg_relation_is_publishable(regclass) bool stable", _ -> false);
    routines.addSetReturning(
        "pg_partition_ancestors(regclass) regclass(relid regclass) stable",
        _ -> Collections.emptyIterator());
    routines.addSetReturning(
        "pg_options_to_table(_text) record(option_name text, option_value text)",
        call ->
            call.getArray(0).stream()
                .filter(Objects::nonNull)
                .map(option -> toOptionRow((String) option))
                .iterator());
  }

  private static @Nullable Object findOid(RoutineCall call) {
    try {
      return call.getResultType().parseText(call.getString(0), call.getContext());
    } catch (SqlException e) {
      if (NOT_FOUND_STATES.contains(e.getSqlState())) {
        return null;
      }
      throw e;
    }
  }

  private static String formatType(long oid) {
    return Objects.requireNonNullElse(
        ObjectNameResolver.formatTypeName(oid), oid == 0 ? "-" : "???");
  }

  private static @Nullable Boolean isRelationVisible(SessionContext session, long oid) {
    RelationDefinition definition = RelationDefinition.findByOid(oid);
    if (definition != null) {
      return definition.isVisible(session);
    }

    CatalogEntry sequence = ObjectNameResolver.findSequence(session, oid);
    return sequence == null ? null : ObjectNameResolver.isVisible(session, sequence);
  }

  private static @Nullable Object getFunctionProperty(
      RoutineCall call, Function<Procedure, Object> property) {
    Procedure procedure = Procedure.findByOid(SessionContext.of(call), call.getLong(0));
    return procedure == null ? null : property.apply(procedure);
  }

  private static @Nullable Object[] toKeywordRow(
      Map.Entry<String, Identifiers.KeywordCategory> keyword) {
    String[] category =
        switch (keyword.getValue()) {
          case RESERVED -> new String[] {"R", "reserved"};
          case TYPE_OR_FUNCTION_NAME ->
              new String[] {"T", "reserved (can be function or type name)"};
          case COLUMN_NAME -> new String[] {"C", "unreserved (cannot be function or type name)"};
        };
    return new @Nullable Object[] {keyword.getKey(), category[0], null, category[1], null};
  }

  private static @Nullable Object[] toOptionRow(String text) {
    String[] parts = text.split("=", 2);
    return new @Nullable Object[] {parts[0], parts.length > 1 ? parts[1] : null};
  }

  private static @Nullable String getComment(RoutineCall call) {
    CatalogEntry entry =
        call.getLong(0) == DatabaseTables.DATABASE_OID
            ? Securable.getDatabaseEntry(SessionContext.of(call).getStoreTransaction())
            : SessionContext.of(call).getNameResolver().findDefinition(call.getLong(0));
    return entry == null
            || (call.getArgumentCount() > 1
                && !call.getString(1).equals(DatabaseTables.getCatalogName(entry)))
        ? null
        : EntryAttributes.getComment(entry);
  }

  private static @Nullable Long getLastValue(RoutineCall call) {
    CatalogEntry entry = ObjectNameResolver.findSequence(SessionContext.of(call), call.getLong(0));
    if (entry != null && !SessionContext.of(call).getPrivileges().canReadPosition(entry)) {
      return null;
    }
    SequenceState sequence =
        SequenceRelation.readState(
            SessionContext.of(call), call.getLong(0), Privilege.SELECT, Privilege.USAGE);
    return sequence.called() ? sequence.lastValue() : null;
  }

  private static Object[] getSequenceParameters(SessionContext session, long oid) {
    QualifiedSequence sequence = QualifiedSequence.requireByOid(session, oid, Privilege.values());
    SequenceOptions options = sequence.getOptions();
    return new Object[] {
      options.start(),
      options.minValue(),
      options.maxValue(),
      options.increment(),
      options.cycle(),
      sequence.getEffectiveBlockSize(session),
      (long) sequence.getType().getOid()
    };
  }

  private static Object rejectSerialSequence(RoutineCall call) {
    throw SqlException.newTablesRequiredError("pg_get_serial_sequence");
  }
}
