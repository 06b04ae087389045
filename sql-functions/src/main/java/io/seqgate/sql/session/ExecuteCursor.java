package io.seqgate.sql.session;

import io.seqgate.sql.spi.Cursor;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The cursor of EXECUTE: it evaluates the arguments, then returns the rows of the prepared
 * statement. Confined to the event loop.
 */
final class ExecuteCursor implements Cursor {
  private final Function<@Nullable Object[], @Nullable Cursor> openStatement;
  private Cursor currentCursor;
  private boolean argumentsEvaluated;

  ExecuteCursor(Cursor arguments, Function<@Nullable Object[], @Nullable Cursor> openStatement) {
    this.currentCursor = arguments;
    this.openStatement = openStatement;
  }

  @Override
  public Step next(long requestedRowCount) {
    if (!argumentsEvaluated) {
      if (currentCursor.next(1) == Step.WAIT) {
        return Step.WAIT;
      }
      Cursor rows = Objects.requireNonNull(openStatement.apply(currentCursor.getRow().clone()));
      currentCursor.close();
      currentCursor = rows;
      argumentsEvaluated = true;
    }
    return currentCursor.next(requestedRowCount);
  }

  @Override
  public @Nullable Object[] getRow() {
    return currentCursor.getRow();
  }

  @Override
  public CompletableFuture<?> getPendingFuture() {
    return currentCursor.getPendingFuture();
  }

  @Override
  public void close() {
    currentCursor.close();
  }
}
