package io.seqgate.sql.ast;

import org.jspecify.annotations.Nullable;

/** The optionally qualified name of a relation, function, operator or type. */
public record QualifiedName(
    @Nullable String database, @Nullable String schema, String name, int position) {

  public static QualifiedName of(String name, int position) {
    return new QualifiedName(null, null, name, position);
  }

  /** Returns the unquoted parts joined by dots, which is how error messages print a name. */
  @Override
  public String toString() {
    return (database == null ? "" : database + ".") + (schema == null ? "" : schema + ".") + name;
  }
}
