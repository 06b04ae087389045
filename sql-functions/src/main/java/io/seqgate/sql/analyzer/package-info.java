/**
 * Compiles a parsed query into a plan. The binders resolve names, overloads and types, and pass
 * each bound clause to the planner. The entry point is {@link
 * io.seqgate.sql.analyzer.QueryCompiler}.
 *
 * <p>May use {@code planner}, {@code execution}, {@code spi}, {@code error}, {@code ast} and {@code
 * type}.
 */
package io.seqgate.sql.analyzer;
