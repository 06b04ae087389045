package io.seqgate.gateway.script;

import io.seqgate.sql.type.Identifiers;

/** Quotes arbitrary text for use in SQL. */
public final class SqlQuoting {
  private SqlQuoting() {}

  /** Returns a string literal whose value is independent of {@code standard_conforming_strings}. */
  public static String quoteLiteral(String text) {
    return Identifiers.quoteLiteral(text);
  }

  public static String quoteIdentifier(String name) {
    return Identifiers.quoteIdentifier(name);
  }

  /** Returns a schema-qualified name, in the form that statements and {@code nextval} accept. */
  public static String quoteQualifiedName(String schema, String name) {
    return quoteIdentifier(schema) + "." + quoteIdentifier(name);
  }
}
