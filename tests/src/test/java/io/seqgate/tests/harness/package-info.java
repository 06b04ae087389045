/**
 * The harness of the black-box tests and the benchmark: real Seqgate and PostgreSQL processes,
 * external programs, and JDBC helpers. It uses only Seqgate's user-facing interfaces. All processes
 * and files that it creates are removed when the JVM exits.
 */
package io.seqgate.tests.harness;
