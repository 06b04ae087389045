/**
 * {@code seqgate import}: copies sequences from a running PostgreSQL, which it only reads, and
 * generates the script that switches their columns to Seqgate. May use {@code remote}, {@code
 * script} and {@code terminal}.
 */
package io.seqgate.gateway.migrate;
