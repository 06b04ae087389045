package io.seqgate.sql.parser;

import io.seqgate.sql.parser.grammar.SqlParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Operations on ANTLR parse trees and tokens that all AST builders share. */
final class ParseTrees {
  private ParseTrees() {}

  /** Returns the 1-based character offset of {@code token} in the query string. */
  static int getPosition(Token token) {
    return token.getStartIndex() + 1;
  }

  static int getPosition(ParserRuleContext rule) {
    return getPosition(rule.start);
  }

  /**
   * Returns the constant of {@code enumType} that has the same name as the token type of {@code
   * keyword}.
   */
  static <E extends Enum<E>> E toEnumConstant(Class<E> enumType, Token keyword) {
    return Enum.valueOf(enumType, SqlParser.VOCABULARY.getSymbolicName(keyword.getType()));
  }

  /**
   * Maps a list with a loop. A stream would use several times as many stack frames for each nesting
   * level, and a deeply nested statement could overflow the stack.
   */
  static <R, T> List<T> mapToList(List<R> inputs, Function<? super R, ? extends T> mapper) {
    List<T> results = new ArrayList<>(inputs.size());
    for (R input : inputs) {
      results.add(mapper.apply(input));
    }
    return Collections.unmodifiableList(results);
  }
}
