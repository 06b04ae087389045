/**
 * Tests of a node's operator interface: commands, settings, signals, monitoring and the
 * distribution archive.
 */
package io.seqgate.tests.operations;
