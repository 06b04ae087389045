/**
 * Tests that data, clusters and bridges of the released commit keep working. May use the harness,
 * and the cluster tests' traffic generator.
 */
package io.seqgate.tests.upgrade;
