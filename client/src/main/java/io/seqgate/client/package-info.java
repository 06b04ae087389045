/**
 * The client library for applications: an {@link io.seqgate.client.IdSource} that serves IDs from
 * memory. It depends only on JDBC.
 */
package io.seqgate.client;
