/**
 * A server for PostgreSQL's wire protocol: the listener, the startup exchange, and the processing
 * of messages after login. SQL is left to a {@link io.seqgate.pgwire.backend.Backend}. It may use
 * Netty and its own subpackages, and no other module of Seqgate.
 */
package io.seqgate.pgwire;
