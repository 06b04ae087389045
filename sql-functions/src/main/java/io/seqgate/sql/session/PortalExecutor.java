package io.seqgate.sql.session;

import static java.util.Objects.requireNonNull;

import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Cursor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Executes a portal and sends its rows and command tag. Confined to the event loop. */
final class PortalExecutor {
  /** The action that follows a statement. It decides when the command tag is sent. */
  interface StatementCompletion {
    StatementCompletion IMMEDIATE = Runnable::run;

    void complete(Runnable sendTag);
  }

  private final SqlSessionContext context;
  private final ResponseSink responseSink;
  private final ResultWriter resultWriter;
  private final ContinuationRunner continuations;
  private final SessionLifecycle lifecycle;
  private final CommandExecutor commands;
  private @Nullable CompletableFuture<@Nullable Void> writableFuture;

  PortalExecutor(
      SqlSessionContext context,
      ResponseSink responseSink,
      ResultWriter resultWriter,
      ContinuationRunner continuations,
      SessionLifecycle lifecycle,
      CommandExecutor commands) {
    this.context = context;
    this.responseSink = responseSink;
    this.resultWriter = resultWriter;
    this.continuations = continuations;
    this.lifecycle = lifecycle;
    this.commands = commands;
  }

  /** Executes {@code portal}, and suspends it after {@code maxRows} rows unless that is 0. */
  void executePortal(Portal portal, int maxRows, StatementCompletion completion) {
    SessionStatement compiled = portal.statement.compiled();
    if (compiled == null) {
      completion.complete(responseSink::writeEmptyQueryResponse);
      return;
    }
    if (portal.notRunnable) {
      throw new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "portal cannot be run");
    }
    portal.notRunnable = true;
    List<Column> columns = portal.statement.columns();
    if (portal.cursor != null && columns != null) {
      new RowSender(
              portal, portal.cursor, columns, maxRows > 0 ? maxRows : Long.MAX_VALUE, completion)
          .run();
    } else {
      commands.executeCommand(
          compiled.getParsed(),
          portal.statement.text(),
          tag -> endStatement(completion, () -> responseSink.writeCommandComplete(tag)));
    }
  }

  void resume() {
    if (writableFuture != null) {
      lifecycle.setBackpressured(false);
      writableFuture.complete(null);
      writableFuture = null;
    }
  }

  private void endStatement(StatementCompletion completion, Runnable sendTag) {
    context.notices.flush();
    lifecycle.endStatement();
    completion.complete(sendTag);
  }

  /**
   * Sends the rows of one Execute. When it has to wait, it registers itself as the continuation.
   */
  private final class RowSender implements Runnable {
    private final Portal portal;
    private final Cursor cursor;
    private final List<Column> columns;
    private final long rowLimit;
    private final StatementCompletion completion;
    private long sentRowCount;

    RowSender(
        Portal portal,
        Cursor cursor,
        List<Column> columns,
        long rowLimit,
        StatementCompletion completion) {
      this.portal = portal;
      this.cursor = cursor;
      this.columns = columns;
      this.rowLimit = rowLimit;
      this.completion = completion;
    }

    @Override
    public void run() {
      while (sentRowCount < rowLimit) {
        Cursor.Step step =
            cursor.next(rowLimit == Long.MAX_VALUE ? rowLimit : rowLimit - sentRowCount);
        if (step == Cursor.Step.WAIT) {
          continuations.yieldUntil(cursor.getPendingFuture(), this);
          return;
        }
        if (step == Cursor.Step.DONE) {
          portal.notRunnable = false;
          endStatement(completion, this::sendTag);
          return;
        }
        context.notices.flush();
        resultWriter.writeRow(columns, cursor.getRow(), portal.formats, context);
        // A single-row result never waits for the client: an autocommit next_nonce has already
        // committed, so a cancel must not be able to fail the statement here.
        if (++sentRowCount > 1 && responseSink.isBackpressured()) {
          awaitWritable();
          return;
        }
      }
      portal.notRunnable = false;
      responseSink.writePortalSuspended();
    }

    private void sendTag() {
      if (cursor instanceof ShowCursor) {
        responseSink.writeCommandComplete("SHOW");
      } else {
        Statement statement =
            requireNonNull(portal.statement.compiled()).getParsed().getStatement();
        responseSink.writeCommandComplete(
            statement instanceof Statement.Update ? "UPDATE" : "SELECT", sentRowCount);
      }
    }

    private void awaitWritable() {
      writableFuture = new CompletableFuture<>();
      lifecycle.setBackpressured(true);
      continuations.continueOnSuccess(context.interrupts.makeInterruptible(writableFuture), this);
    }
  }
}
