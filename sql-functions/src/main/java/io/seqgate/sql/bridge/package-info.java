/**
 * The server side of the bridge: the statement that {@code postgres_fdw} sends to evaluate a column
 * default in another PostgreSQL server. It is rewritten as a function call that allocates values
 * the same way as {@code reserve} and {@code next_nonce}. This package may use {@code sequence} and
 * the packages that {@code sequence} uses; it accesses a session only through the session context.
 */
package io.seqgate.sql.bridge;
