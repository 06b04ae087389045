package io.seqgate.sql.parser;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.ast.TypeName;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.AccessControlStatementContext;
import io.seqgate.sql.parser.grammar.SqlParser.ControlStatementContext;
import io.seqgate.sql.parser.grammar.SqlParser.QueryContext;
import io.seqgate.sql.parser.grammar.SqlParser.StatementContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.runtime.tree.ParseTree;

/** Parses SQL text into an AST. Thread-safe. */
public final class StatementParser {
  /** A statement, with the size of its part of the text. */
  public record SizedStatement(Statement statement, int tokenCount, int characterCount) {}

  private StatementParser() {}

  /**
   * Parses all statements in {@code text}, omitting empty ones.
   *
   * @param tokenListener runs for each token, and may throw to abort the parse
   * @throws io.seqgate.sql.error.SqlException if any of the statements has a syntax error
   */
  public static List<SizedStatement> parseStatements(String text, Runnable tokenListener) {
    return parseRule(text, tokenListener, StatementParser::buildStatements);
  }

  private static <T> T parseRule(
      String text, Runnable tokenListener, Function<DepthLimitedParser, T> rule) {
    try {
      return rule.apply(new DepthLimitedParser(text, tokenListener));
    } catch (ParseCancellationException e) {
      RecognitionException cause = (RecognitionException) requireNonNull(e.getCause());
      throw Tokenizer.newSyntaxError(cause.getOffendingToken());
    }
  }

  /** Parses a type name in the syntax of a cast, such as {@code character varying(10)[]}. */
  public static TypeName parseTypeName(String text) {
    return parseRule(
        text,
        () -> {},
        parser -> TypeNameBuilder.buildTypeName(parser.standaloneType().typeName()));
  }

  private static List<SizedStatement> buildStatements(DepthLimitedParser parser) {
    List<SizedStatement> statements = new ArrayList<>(1);
    TokenStream tokens = parser.getTokenStream();
    while (tokens.LA(1) != Token.EOF) {
      if (tokens.LA(1) == SqlParser.SEMICOLON) {
        tokens.consume();
      } else {
        Token first = tokens.LT(1);
        Statement unsupported = UnsupportedCommands.consumeIfUnsupported(tokens);
        Statement statement =
            unsupported != null
                ? unsupported
                : buildStatement(parser.singleStatement().statement());
        Token next = tokens.LT(1);
        statements.add(
            new SizedStatement(
                statement,
                next.getTokenIndex() - first.getTokenIndex(),
                next.getStartIndex() - first.getStartIndex()));
      }
    }
    return statements;
  }

  private static Statement buildStatement(StatementContext statement) {
    return switch (statement.getChild(0)) {
      case QueryContext query -> new ExpressionBuilder().newQueryBuilder().buildQuery(query);
      case ControlStatementContext control -> control.accept(new ControlBuilder());
      case AccessControlStatementContext access -> access.accept(new AccessControlBuilder());
      case ParseTree ddlOrTableWrite -> ddlOrTableWrite.accept(new DdlBuilder());
    };
  }
}
