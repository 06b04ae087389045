/**
 * SQL sessions: prepared statements, portals, transactions and timeouts. This package implements
 * {@code io.seqgate.pgwire.backend}, the only part of the protocol module that it may use. It may
 * use every other SQL package and the store's API; no other SQL package uses it.
 */
package io.seqgate.sql.session;
