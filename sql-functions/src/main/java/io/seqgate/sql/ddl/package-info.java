/**
 * The commands that define sequences, schemas, roles, privileges and replicated settings. They run
 * on a worker thread and block while they wait for locks. This package may use {@code catalog} and
 * the packages that {@code catalog} uses; it accesses a session only through the session context.
 */
package io.seqgate.sql.ddl;
