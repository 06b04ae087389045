/**
 * {@code seqgate bridge}: prints the SQL that lets an application's PostgreSQL allocate from
 * Seqgate in a column default. The server side is {@code io.seqgate.sql.bridge}. May use {@code
 * remote} and {@code script}.
 */
package io.seqgate.gateway.bridge;
