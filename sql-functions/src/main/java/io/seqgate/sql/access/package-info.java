/**
 * Roles, owners and privileges: how they are encoded in the attributes of catalog entries, and
 * which operations they permit. This package only reads the store; {@link io.seqgate.sql.ddl}
 * writes it. It may use {@code error} and the store's API.
 */
package io.seqgate.sql.access;
