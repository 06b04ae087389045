package io.seqgate.sql.session;

import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * A statement that is bound to its parameters and may be partly executed. Confined to the event
 * loop.
 */
final class Portal {
  static final NamedObjectRegistry.Kind<Portal> KIND =
      new NamedObjectRegistry.Kind<>(
          "portal",
          SqlState.DUPLICATE_CURSOR,
          SqlState.INVALID_CURSOR_NAME,
          portal -> portal.sizeInBytes,
          portal -> portal.retainedBytes,
          Portal::close);

  final PreparedStatement statement;
  final FormatCodes formats;

  /** Null if the statement returns no rows. */
  final @Nullable Cursor cursor;

  /** The number of savepoints that the session had created when this portal was opened. */
  final long savepointCountAtOpen;

  private final int sizeInBytes;
  private final long retainedBytes;

  /**
   * Whether Execute is rejected: true while the portal runs, and permanently after it has failed or
   * has run a command.
   */
  boolean notRunnable;

  Portal(
      PreparedStatement statement,
      FormatCodes formats,
      @Nullable Cursor cursor,
      long savepointCountAtOpen,
      int parameterBytes,
      long executionBytes) {
    this.statement = statement;
    this.formats = formats;
    this.cursor = cursor;
    this.savepointCountAtOpen = savepointCountAtOpen;
    this.sizeInBytes = statement.text().length() + parameterBytes;
    // The statement is included, because closing it leaves its portals open.
    retainedBytes = statement.retainedBytes() + executionBytes;
  }

  private void close() {
    if (cursor != null) {
      cursor.close();
    }
  }
}
