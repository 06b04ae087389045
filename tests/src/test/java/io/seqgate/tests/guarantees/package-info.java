/**
 * Tests the guarantees of a single node through pgjdbc: the documented examples, crashes, and
 * races.
 */
package io.seqgate.tests.guarantees;
