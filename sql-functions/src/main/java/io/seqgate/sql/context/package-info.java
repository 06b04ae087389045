/**
 * The session as functions, relations and DDL see it: its role, settings and transaction, and name
 * resolution. It may use the store's API, the query engine's SPI and the packages for privileges,
 * settings, types, errors and the AST. {@code io.seqgate.sql.session} implements it.
 */
package io.seqgate.sql.context;
