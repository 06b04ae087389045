package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.ParseTrees.getPosition;
import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.ColumnNamesContext;
import io.seqgate.sql.parser.grammar.SqlParser.FunctionNameContext;
import io.seqgate.sql.parser.grammar.SqlParser.NamesContext;
import io.seqgate.sql.parser.grammar.SqlParser.QualifiedNamesContext;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Converts parse tree nodes to identifiers and qualified names. */
final class NameBuilder {
  /** Bounds an alias, which {@code *} can repeat in a plan and in a row description. */
  private static final int MAX_IDENTIFIER_LENGTH = 1024;

  private NameBuilder() {}

  /** Returns the identifier at the start of {@code word}. */
  static String readName(ParserRuleContext word) {
    return readName(word.start);
  }

  static @Nullable String readOptionalName(@Nullable ParserRuleContext word) {
    return word == null ? null : readName(word);
  }

  static List<String> readNames(NamesContext names) {
    return mapToList(names.name(), NameBuilder::readName);
  }

  static List<String> readColumnNames(@Nullable ColumnNamesContext columns) {
    return columns == null ? List.of() : readNames(columns.names());
  }

  /** Returns the identifiers of a dot-separated name. */
  static List<String> readNameParts(ParserRuleContext dottedName) {
    return mapToList(dottedName.getRuleContexts(ParserRuleContext.class), NameBuilder::readName);
  }

  static QualifiedName buildQualifiedName(ParserRuleContext dottedName) {
    List<String> parts = readNameParts(dottedName);
    int partCount = parts.size();
    if (partCount > 3) {
      throw new SqlException(
              SqlState.SYNTAX_ERROR,
              "improper qualified name (too many dotted names): " + String.join(".", parts))
          .withPosition(getPosition(dottedName));
    }
    return new QualifiedName(
        partCount > 2 ? parts.getFirst() : null,
        partCount > 1 ? parts.get(partCount - 2) : null,
        parts.getLast(),
        getPosition(dottedName));
  }

  static List<QualifiedName> buildQualifiedNames(QualifiedNamesContext names) {
    return mapToList(names.qualifiedName(), NameBuilder::buildQualifiedName);
  }

  /**
   * Returns whether {@code name} is a single unquoted word, to which SQL may give a special
   * meaning.
   */
  static boolean isUnquotedWord(FunctionNameContext name) {
    return name.getChildCount() == 1 && name.start.getType() != SqlParser.QUOTED_NAME;
  }

  /**
   * Converts ASCII letters to lower case. In a UTF-8 database, PostgreSQL folds no other letters.
   */
  static String foldCase(String word) {
    char[] characters = word.toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (characters[i] >= 'A' && characters[i] <= 'Z') {
        characters[i] = Character.toLowerCase(characters[i]);
      }
    }
    return new String(characters);
  }

  /**
   * Returns the identifier that {@code token} denotes. {@link Tokenizer} has already folded an
   * unquoted one.
   */
  static String readName(Token token) {
    String text = token.getText();
    if (text.length() > MAX_IDENTIFIER_LENGTH) {
      throw new SqlException(SqlState.NAME_TOO_LONG, "identifier is too long")
          .withDetail(
              "It has %d characters, and the limit is %d."
                  .formatted(text.length(), MAX_IDENTIFIER_LENGTH))
          .withPosition(getPosition(token));
    }
    return token.getType() == SqlParser.QUOTED_NAME
        ? text.substring(1, text.length() - 1).replace("\"\"", "\"")
        : text;
  }
}
