package io.seqgate.sql.parser;

import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.parser.grammar.SqlParser;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes the PostgreSQL commands that Seqgate does not support by their leading words, so that
 * the error names the command instead of reporting a syntax error.
 */
final class UnsupportedCommands {
  private static final Set<String> TABLE_OBJECTS =
      splitPhrases(
          """
          table, index, view, materialized view, foreign table, trigger, rule, policy, statistics, \
          column, constraint\
          """);

  private static final Set<String> OTHER_OBJECTS =
      splitPhrases(
          """
          access method, aggregate, cast, collation, conversion, database, domain, event trigger, \
          extension, foreign data, function, language, large object, operator, procedure, \
          publication, routine, server, subscription, tablespace, text search, transform, type, \
          user mapping\
          """);

  private static final Set<String> TABLE_COMMANDS =
      splitPhrases("analyse, analyze, cluster, copy, lock, merge, refresh, reindex, vacuum");

  private static final Set<String> OTHER_COMMANDS =
      splitPhrases(
          """
          call, checkpoint, declare, do, explain, fetch, import, listen, load, move, notify, \
          security label, prepare transaction, commit prepared, rollback prepared\
          """);

  /** The words that may appear between CREATE and the object type. */
  private static final Set<String> CREATE_MODIFIERS =
      splitPhrases(
          """
          or, replace, global, local, temp, temporary, unlogged, unique, recursive, default, \
          trusted, procedural\
          """);

  /** The commands on the object types above that the grammar does parse. */
  private static final Set<String> PARSED_COMMANDS = splitPhrases("alter table, drop table");

  private UnsupportedCommands() {}

  private static Set<String> splitPhrases(String commaSeparatedPhrases) {
    return Set.of(commaSeparatedPhrases.split(", ", -1));
  }

  /**
   * If the next statement is an unsupported command, consumes and returns it. Otherwise consumes
   * nothing and returns null.
   */
  static @Nullable Statement consumeIfUnsupported(TokenStream tokens) {
    Statement unsupported =
        switch (tokens.LA(1)) {
          case SqlParser.SELECT -> null;
          case SqlParser.CREATE -> matchCreate(tokens);
          case SqlParser.ALTER, SqlParser.DROP ->
              matchPhrase(PARSED_COMMANDS, tokens, 1) != null
                  ? null
                  : matchObjectCommand(peekWord(tokens, 1), tokens, 2);
          case SqlParser.COMMENT ->
              tokens.LA(2) == SqlParser.ON ? matchObjectCommand("comment on", tokens, 3) : null;
          default -> matchCommand("", TABLE_COMMANDS, OTHER_COMMANDS, tokens, 1);
        };
    while (unsupported != null
        && tokens.LA(1) != SqlParser.SEMICOLON
        && tokens.LA(1) != Token.EOF) {
      tokens.consume();
    }
    return unsupported;
  }

  private static @Nullable Statement matchCreate(TokenStream tokens) {
    int offset = 2;
    boolean temporary = false;
    for (; offset < 6 && CREATE_MODIFIERS.contains(peekWord(tokens, offset)); offset++) {
      temporary |= peekWord(tokens, offset).startsWith("temp");
    }
    return temporary && tokens.LA(offset) == SqlParser.SEQUENCE
        ? new Statement.Unsupported("CREATE TEMPORARY SEQUENCE", false)
        : matchObjectCommand("create", tokens, offset);
  }

  private static @Nullable Statement matchObjectCommand(
      String verb, TokenStream tokens, int offset) {
    return matchCommand(verb + " ", TABLE_OBJECTS, OTHER_OBJECTS, tokens, offset);
  }

  private static @Nullable Statement matchCommand(
      String prefix,
      Set<String> tablePhrases,
      Set<String> otherPhrases,
      TokenStream tokens,
      int offset) {
    String tablePhrase = matchPhrase(tablePhrases, tokens, offset);
    String phrase = tablePhrase != null ? tablePhrase : matchPhrase(otherPhrases, tokens, offset);
    return phrase == null
        ? null
        : new Statement.Unsupported(
            (prefix + phrase).toUpperCase(Locale.ROOT), tablePhrase != null);
  }

  /**
   * Returns the one-word or two-word phrase at lookahead offset {@code offset}, or null if it is
   * not in {@code phrases}.
   */
  private static @Nullable String matchPhrase(Set<String> phrases, TokenStream tokens, int offset) {
    String oneWord = peekWord(tokens, offset);
    if (phrases.contains(oneWord)) {
      return oneWord;
    }
    String twoWords = oneWord + " " + peekWord(tokens, offset + 1);
    return phrases.contains(twoWords) ? twoWords : null;
  }

  private static String peekWord(TokenStream tokens, int offset) {
    return tokens.LT(offset).getText();
  }
}
