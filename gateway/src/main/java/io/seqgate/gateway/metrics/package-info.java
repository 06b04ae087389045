/**
 * The optional HTTP endpoint for monitoring. It only reads from the store and the protocol server.
 */
package io.seqgate.gateway.metrics;
