/**
 * Tests the ways in which an application's own PostgreSQL database gets values from Seqgate: the
 * bridge, the ORM integrations, and {@code seqgate import}.
 */
package io.seqgate.tests.bridge;
