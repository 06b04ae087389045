/**
 * Sends the same statements to Seqgate and to PostgreSQL 18, and compares the responses. No
 * expected output is stored: to add a test, add a script to {@code
 * src/test/resources/differential}.
 */
package io.seqgate.tests.differential;
