package io.seqgate.sql.session;

import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.type.Type;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cursor of SHOW. Confined to the event loop. */
final class ShowCursor implements Cursor {
  private final Iterator<@Nullable Object[]> rows;
  private @Nullable Object[] row = {};

  ShowCursor(ControlStatement.Show show, SessionSettings settings) {
    // The stream is lazy, so each value is read when its row is fetched, not when it is bound.
    Stream<@Nullable Object[]> lazyRows =
        show.name() == null
            ? settings.listRows().stream()
                .map(SessionSettings.Row::name)
                .map(name -> new @Nullable Object[] {name, settings.showRequiredValue(name), null})
            : Stream.of(show.name())
                .map(name -> new @Nullable Object[] {settings.showRequiredValue(name)});
    rows = lazyRows.iterator();
  }

  static List<Column> describeColumns(ControlStatement.Show show) {
    Stream<String> names =
        show.name() == null
            ? Stream.of("name", "setting", "description")
            : Stream.of(ConfigParameter.requireByName(show.name()).name());
    return names.map(name -> new Column(name, Type.TEXT)).toList();
  }

  @Override
  public Step next(long requestedRowCount) {
    if (!rows.hasNext()) {
      return Step.DONE;
    }
    row = rows.next();
    return Step.ROW;
  }

  @Override
  public @Nullable Object[] getRow() {
    return row;
  }

  @Override
  public CompletableFuture<?> getPendingFuture() {
    throw new IllegalStateException("SHOW never waits");
  }

  @Override
  public void close() {}
}
