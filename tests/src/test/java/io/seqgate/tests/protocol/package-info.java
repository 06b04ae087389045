/**
 * Tests the wire protocol at the byte level: compatibility with PostgreSQL's responses, TLS, and
 * resource limits.
 */
package io.seqgate.tests.protocol;
