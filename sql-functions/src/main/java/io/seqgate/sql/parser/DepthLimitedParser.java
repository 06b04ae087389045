package io.seqgate.sql.parser;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.parser.grammar.SqlParser;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.atn.PredictionMode;

/**
 * The generated parser, configured to stop at the first error and to limit its recursion depth so
 * that it cannot overflow the stack. Confined to the thread that parses one query string.
 */
final class DepthLimitedParser extends SqlParser {
  /** Each pair of parentheses in an expression nests six grammar rules. */
  private static final int MAX_RULE_DEPTH = 6 * NestingDepthLimiter.MAX_DEPTH;

  private int ruleDepth;

  DepthLimitedParser(String text, Runnable tokenListener) {
    super(new CommonTokenStream(new Tokenizer(text, tokenListener)));
    removeErrorListeners();
    setErrorHandler(new BailErrorStrategy());
    getInterpreter().setPredictionMode(PredictionMode.SLL);
  }

  @Override
  public void enterRule(ParserRuleContext context, int state, int ruleIndex) {
    incrementDepth();
    super.enterRule(context, state, ruleIndex);
  }

  @Override
  public void enterRecursionRule(
      ParserRuleContext context, int state, int ruleIndex, int precedence) {
    incrementDepth();
    super.enterRecursionRule(context, state, ruleIndex, precedence);
  }

  @Override
  public void exitRule() {
    ruleDepth--;
    super.exitRule();
  }

  @Override
  public void unrollRecursionContexts(ParserRuleContext parent) {
    ruleDepth--;
    super.unrollRecursionContexts(parent);
  }

  private void incrementDepth() {
    if (++ruleDepth > MAX_RULE_DEPTH) {
      throw NestingDepthLimiter.newDepthLimitError();
    }
  }

  @Override
  protected void rejectUnsupported(String construct) {
    throw SqlException.newUnsupportedError(construct)
        .withPosition(ParseTrees.getPosition(_input.LT(-1)));
  }

  @Override
  protected void rejectTableFeature(String construct) {
    throw SqlException.newTablesRequiredError(construct)
        .withPosition(ParseTrees.getPosition(_input.LT(-1)));
  }
}
