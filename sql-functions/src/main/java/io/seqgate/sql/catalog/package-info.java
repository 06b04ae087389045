/**
 * The system relations and functions through which clients inspect the server: {@code pg_catalog},
 * the information schema and Seqgate's own views. No relation is stored. Each is computed from the
 * session's view of the store, so it includes that transaction's uncommitted changes and respects
 * its role's privileges.
 *
 * <p>{@code relations.txt} declares the columns, and the classes named {@code ...Tables} supply the
 * rows. This package never writes to the store. It may use {@code access}, {@code setting}, and the
 * packages of the SQL language and the query engine; it accesses a session only through the session
 * context.
 */
package io.seqgate.sql.catalog;
