/**
 * The {@code init} and {@code serve} commands. This is the only package that connects the protocol
 * server, the SQL backend and the store. It may also use the gateway's configuration, logging,
 * metrics, failure and version packages.
 */
package io.seqgate.gateway.serve;
