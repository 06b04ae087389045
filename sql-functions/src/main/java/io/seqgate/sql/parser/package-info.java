/**
 * Parses SQL text into the records of {@code ast}. {@code StatementParser} is the entry point.
 * ANTLR generates the lexer and parser in {@code parser.grammar} from {@code Sql.g4}, and the
 * builders convert their parse tree.
 *
 * <p>This package may use {@code ast}, {@code error}, and {@code type} for keywords and integer
 * syntax.
 */
package io.seqgate.sql.parser;
