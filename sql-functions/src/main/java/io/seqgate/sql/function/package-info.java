/**
 * The built-in functions and operators that depend only on their arguments, the clock and the
 * session's time zone. This package may use {@code error}, {@code type}, and the routine
 * declarations in {@code spi}.
 */
package io.seqgate.sql.function;
