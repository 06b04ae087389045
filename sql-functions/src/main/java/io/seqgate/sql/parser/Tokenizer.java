package io.seqgate.sql.parser;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.grammar.SqlLexer;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.type.Identifiers;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/**
 * Extends the generated lexer with keyword lookup and with the tokens that its regular rules cannot
 * delimit: nested comments, dollar-quoted strings and operators. Confined to the thread that parses
 * one query string.
 */
final class Tokenizer extends SqlLexer {
  /**
   * Limits the memory that one parse uses. The limit is high enough for the maximum number of
   * parameters that the protocol allows.
   */
  static final int MAX_TOKENS = 200_000;

  private static final int MAX_OPERATOR_LENGTH = 63;
  private static final String NON_STANDARD_OPERATOR_CHARACTERS = "~!@#%^&|`?";
  private static final String OPERATOR_CHARACTERS = "+-*/<>=" + NON_STANDARD_OPERATOR_CHARACTERS;
  private static final Map<String, Integer> KEYWORD_TOKEN_TYPES = buildKeywordTokenTypes();

  private final Runnable tokenListener;
  private int tokenCount;

  Tokenizer(String text, Runnable tokenListener) {
    super(CharStreams.fromString(text));
    this.tokenListener = tokenListener;
  }

  private static Map<String, Integer> buildKeywordTokenTypes() {
    Map<String, Integer> keywords = new HashMap<>();
    Identifiers.KEYWORDS.forEach((word, category) ->
        keywords.put(
            word,
            switch (category) {
              case RESERVED -> SqlParser.RESERVED_WORD;
              case TYPE_OR_FUNCTION_NAME -> SqlParser.FUNCTION_WORD;
              case COLUMN_NAME -> WORD;
            }));
    // The token types in the grammar's `tokens` block are numbered after the lexer's last rule.
    for (int type = UNRECOGNIZED + 1; type < SqlParser.RESERVED_WORD; type++) {
      keywords.put(SqlParser.VOCABULARY.getSymbolicName(type).toLowerCase(Locale.ROOT), type);
    }
    return keywords;
  }

  @Override
  public Token nextToken() {
    CommonToken token = (CommonToken) super.nextToken();
    while (token.getType() == BLOCK_COMMENT) {
      skipComment(token);
      token = (CommonToken) super.nextToken();
    }
    tokenListener.run();
    if (++tokenCount > MAX_TOKENS) {
      throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "query is too long")
          .withDetail("A query string may contain at most " + MAX_TOKENS + " tokens.");
    }
    switch (token.getType()) {
      case WORD -> {
        token.setText(NameBuilder.foldCase(token.getText()));
        token.setType(KEYWORD_TOKEN_TYPES.getOrDefault(token.getText(), WORD));
      }
      case QUOTED_NAME -> {
        if (token.getText().length() == 2) {
          throw newSyntaxError("zero-length delimited identifier", token);
        }
      }
      case EQUALS, COMPARISON, ARROW, PLUS, MINUS, STAR, DIVIDE, CARET, SYMBOL ->
          scanOperator(token);
      case DOLLAR_QUOTE -> scanDollarQuotedString(token);
      case JUNK_AFTER_NUMBER -> throw newSyntaxError("trailing junk after numeric literal", token);
      case UNTERMINATED_STRING -> throw newSyntaxError("unterminated quoted string", token);
      case UNTERMINATED_NAME -> throw newSyntaxError("unterminated quoted identifier", token);
      case BIT_STRING ->
          throw SqlException.newUnsupportedError("a bit string")
              .withPosition(ParseTrees.getPosition(token));
      case UNICODE_QUOTE ->
          throw SqlException.newUnsupportedError("U& quoting")
              .withPosition(ParseTrees.getPosition(token));
      default -> {}
    }
    return token;
  }

  private void skipComment(CommonToken token) {
    int depth = 1;
    while (depth > 0) {
      if (consumeIfMatches("/*")) {
        depth++;
      } else if (consumeIfMatches("*/")) {
        depth--;
      } else {
        consumeCharacter(token, "unterminated /* comment");
      }
    }
  }

  private void scanDollarQuotedString(CommonToken token) {
    String delimiter = token.getText();
    while (!consumeIfMatches(delimiter)) {
      consumeCharacter(token, "unterminated dollar-quoted string");
    }
    token.setStopIndex(_input.index() - 1);
    token.setType(STRING);
  }

  /**
   * Extends {@code token} to the whole operator, by PostgreSQL's rules. An operator ends before the
   * start of a comment. It may end in {@code +} or {@code -} only if it contains a non-standard
   * operator character, so that {@code a<-1} means {@code a < -1}.
   */
  private void scanOperator(CommonToken token) {
    while (OPERATOR_CHARACTERS.indexOf(_input.LA(1)) >= 0
        && !lookaheadMatches("--")
        && !lookaheadMatches("/*")) {
      _input.consume();
    }
    token.setStopIndex(_input.index() - 1);
    String symbol = token.getText();
    if (symbol.length() > MAX_OPERATOR_LENGTH) {
      throw newSyntaxError("operator too long", token);
    }
    if (symbol.length() > 1
        && symbol.chars().allMatch(c -> NON_STANDARD_OPERATOR_CHARACTERS.indexOf(c) < 0)) {
      while (symbol.length() > 1 && (symbol.endsWith("+") || symbol.endsWith("-"))) {
        symbol = symbol.substring(0, symbol.length() - 1);
      }
      token.setStopIndex(token.getStartIndex() + symbol.length() - 1);
      _input.seek(token.getStopIndex() + 1);
    }
    token.setText(symbol.equals("!=") ? "<>" : symbol);
    if (symbol.length() > 1) {
      token.setType(
          switch (token.getText()) {
            case "<=", ">=", "<>" -> COMPARISON;
            case "=>" -> ARROW;
            default -> SYMBOL;
          });
    }
  }

  private boolean lookaheadMatches(String text) {
    for (int offset = 0, lookahead = 1; offset < text.length(); lookahead++) {
      int expected = text.codePointAt(offset);
      if (_input.LA(lookahead) != expected) {
        return false;
      }
      offset += Character.charCount(expected);
    }
    return true;
  }

  private boolean consumeIfMatches(String text) {
    boolean found = lookaheadMatches(text);
    if (found) {
      _input.seek(_input.index() + text.codePointCount(0, text.length()));
    }
    return found;
  }

  private void consumeCharacter(CommonToken token, String endOfInputMessage) {
    if (_input.LA(1) == Token.EOF) {
      token.setStopIndex(_input.index() - 1);
      throw newSyntaxError(endOfInputMessage, token);
    }
    _input.consume();
  }

  static SqlException newSyntaxError(Token token) {
    return newSyntaxError("syntax error", token);
  }

  static SqlException newSyntaxError(String message, Token token) {
    Interval sourceRange = Interval.of(token.getStartIndex(), token.getStopIndex());
    String location =
        token.getType() == Token.EOF
            ? " at end of input"
            : " at or near \"" + token.getInputStream().getText(sourceRange) + '"';
    return new SqlException(SqlState.SYNTAX_ERROR, message + location)
        .withPosition(ParseTrees.getPosition(token));
  }
}
