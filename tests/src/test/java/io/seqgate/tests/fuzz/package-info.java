/**
 * The Jazzer fuzz targets, one for each format that Seqgate parses, and {@code FuzzIT}, which runs
 * them. A target fails on a crash, a hang, SQLSTATE XX000, or any exception other than the
 * rejection of invalid input.
 */
package io.seqgate.tests.fuzz;
