package io.seqgate.sql.catalog;

import static java.util.stream.Collectors.joining;

import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.analyzer.QueryCompiler;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.StatementParser;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Converts between names and OIDs for the object identifier types, such as {@code regclass}. */
public final class ObjectNameResolver {
  private ObjectNameResolver() {}

  /** Returns the OID of the object that {@code text} names, or throws if there is none. */
  public static long resolveOid(SessionContext session, Type type, String text) {
    return switch (type.getName()) {
      case "regclass" -> resolveRelationOid(session, text);
      case "regtype" -> parseType(text).getOid();
      case "regproc" -> resolveFunctionOid(session, text, text, _ -> true);
      case "regprocedure" -> resolveSignatureOid(session, text);
      case "regnamespace" -> Schemas.requireByName(session, parseUnqualifiedName(text)).id();
      case "regrole" ->
          Roles.requireByName(session.getStoreTransaction(), parseUnqualifiedName(text)).getId();
      default -> throw SqlException.newUnsupportedError("input of type " + type);
    };
  }

  /**
   * Returns the name of the object with this {@code oid}, or the OID in decimal if there is none.
   */
  public static String formatName(SessionContext session, Type type, long oid) {
    String name =
        switch (type.getName()) {
          case "regclass" -> formatRelationName(session, oid);
          case "regtype" -> formatTypeName(oid);
          case "regproc", "regprocedure" ->
              formatFunctionName(session, oid, type == Type.REGPROCEDURE);
          case "regnamespace" -> quoteName(Schemas.findByOid(session, oid));
          case "regrole" -> formatRoleName(session, oid);
          default -> null;
        };
    return name == null ? Long.toString(oid) : name;
  }

  private static long resolveRelationOid(SessionContext session, String text) {
    NameResolver.RelationName name =
        session.getNameResolver().toRelationName(NameResolver.splitName(text));
    RelationDefinition definition =
        RelationDefinition.resolveName(session, name.schema(), name.name());
    return definition != null
        ? definition.oid()
        : session.getNameResolver().requireSequence(name).id();
  }

  private static @Nullable String formatRelationName(SessionContext session, long oid) {
    RelationDefinition definition = RelationDefinition.findByOid(oid);
    if (definition != null) {
      return (definition.isVisible(session) ? "" : definition.schema() + ".") + definition.name();
    }
    CatalogEntry sequence = findSequence(session, oid);
    if (sequence == null) {
      return null;
    }
    return isVisible(session, sequence)
        ? quoteName(sequence)
        : NameResolver.formatQualifiedName(session.getStoreTransaction(), sequence.name());
  }

  static @Nullable CatalogEntry findSequence(SessionContext session, long oid) {
    CatalogEntry entry = session.getNameResolver().findDefinition(oid);
    return entry == null || entry.sequence() == null ? null : entry;
  }

  /**
   * Returns whether the unqualified name of {@code sequence} resolves to it, and not to a built-in
   * relation or another sequence.
   */
  static boolean isVisible(SessionContext session, CatalogEntry sequence) {
    return session.getNameResolver().isVisible(sequence)
        && RelationDefinition.resolveName(session, null, sequence.name().text()) == null;
  }

  private static Type parseType(String text) {
    return QueryCompiler.resolveType(StatementParser.parseTypeName(text));
  }

  static @Nullable String formatTypeName(long oid) {
    Type type = Type.findByOid(oid);
    return type == null ? null : type.getSqlName();
  }

  private static long resolveSignatureOid(SessionContext session, String text) {
    int parenthesisIndex = text.indexOf('(');
    if (parenthesisIndex < 0 || !text.endsWith(")")) {
      throw new SqlException(
          SqlState.INVALID_TEXT_REPRESENTATION, "expected a list of types in parentheses");
    }
    List<Type> types =
        Arrays.stream(text.substring(parenthesisIndex + 1, text.length() - 1).split(",", -1))
            .filter(type -> !type.isBlank())
            .map(ObjectNameResolver::parseType)
            .toList();
    return resolveFunctionOid(
        session,
        text,
        text.substring(0, parenthesisIndex),
        routine -> listParameterTypes(routine).equals(types));
  }

  private static long resolveFunctionOid(
      SessionContext session,
      String text,
      String functionName,
      Predicate<Routine> signatureFilter) {
    NameResolver.RelationName name =
        session.getNameResolver().toRelationName(NameResolver.splitName(functionName));
    List<Procedure> matches =
        Procedure.streamAll(session)
            .filter(procedure ->
                procedure.getName().equals(name.name())
                    && signatureFilter.test(procedure.routine()))
            .filter(procedure ->
                name.schema() == null
                    ? procedure.isVisible(session)
                    : procedure.routine().schema().equals(name.schema()))
            .toList();
    if (matches.isEmpty()) {
      throw new SqlException(
          SqlState.UNDEFINED_FUNCTION, "function \"" + text + "\" does not exist");
    }
    if (matches.size() > 1) {
      throw new SqlException(
          SqlState.AMBIGUOUS_FUNCTION, "more than one function named \"" + text + "\"");
    }
    return matches.getFirst().oid();
  }

  private static @Nullable String formatFunctionName(
      SessionContext session, long oid, boolean withArguments) {
    Procedure procedure = Procedure.findByOid(session, oid);
    if (procedure == null) {
      return null;
    }
    String arguments =
        listParameterTypes(procedure.routine()).stream()
            .map(Type::getSqlName)
            .collect(joining(",", "(", ")"));
    return (procedure.isVisible(session) ? "" : procedure.routine().schema() + ".")
        + Identifiers.quoteIdentifier(procedure.getName())
        + (withArguments ? arguments : "");
  }

  private static List<Type> listParameterTypes(Routine routine) {
    return routine.parameters().stream().map(Routine.Parameter::type).toList();
  }

  private static @Nullable String formatRoleName(SessionContext session, long oid) {
    Role role = Roles.findById(session.getStoreTransaction(), oid);
    return role == null ? null : quoteName(role.entry());
  }

  private static @Nullable String quoteName(@Nullable CatalogEntry entry) {
    return entry == null ? null : Identifiers.quoteIdentifier(entry.name().text());
  }

  private static String parseUnqualifiedName(String text) {
    List<String> parts = NameResolver.splitName(text);
    if (parts.size() > 1) {
      throw new SqlException(SqlState.INVALID_NAME, "invalid name syntax");
    }
    return parts.getFirst();
  }
}
