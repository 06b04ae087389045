package io.seqgate.sql.session;

import io.seqgate.sql.spi.QueryContext;

/**
 * Charges the memory that parsing a long text takes as it proceeds, and lets the parse be
 * interrupted. Confined to the worker that parses.
 */
final class ParseMonitor implements AutoCloseable {
  /** The lexer's copy of the text, and the copies of a literal while it is unescaped. */
  private static final long BYTES_PER_CHARACTER = 4;

  /** A token with its nodes in the parse tree and in the syntax tree. */
  private static final long BYTES_PER_TOKEN = 600;

  private static final int TOKENS_PER_CHECK = 128;

  private final QueryContext context;
  private final int textLength;
  private int tokenCount;
  private long chargedBytes;

  ParseMonitor(QueryContext context, int textLength) {
    this.context = context;
    this.textLength = textLength;
  }

  /** Call this before the first token, and for each token. */
  void checkProgress() {
    if (tokenCount++ % TOKENS_PER_CHECK == 0) {
      long bytes = textLength * BYTES_PER_CHARACTER + tokenCount * BYTES_PER_TOKEN;
      context.trackMemory(bytes - chargedBytes);
      chargedBytes = bytes;
      context.checkInterrupts();
    }
  }

  @Override
  public void close() {
    context.trackMemory(-chargedBytes);
  }
}
