package io.seqgate.sql.spi;

/**
 * The literal prefix of a pattern.
 *
 * @param text the text that every match starts with
 * @param isExact whether the pattern matches only {@code text} itself
 */
public record PatternPrefix(String text, boolean isExact) {}
