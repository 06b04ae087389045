/**
 * The SQL functions that allocate values from sequences and counters, and each session's state for
 * them. They validate the arguments and privileges, call the store's {@code Transaction}, and map
 * its rejections to SQL errors.
 *
 * <p>May use the store's API, the session context, {@code access}, {@code function}, {@code spi},
 * {@code error} and {@code type}.
 */
package io.seqgate.sql.sequence;
