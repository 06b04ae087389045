/**
 * The abstract syntax tree (AST) of SQL statements, as immutable records. Identifiers are already
 * unquoted and case-folded. A position is a 1-based character offset in the query string.
 *
 * <p>Enum constants that are named after SQL keywords must keep those names: the parser looks them
 * up by name, and their names appear in error messages and result column names.
 *
 * <p>This package may use only {@code error}. It does not depend on the parser.
 */
package io.seqgate.sql.ast;
