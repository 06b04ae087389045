package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ColumnDescription;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.type.Type;
import io.seqgate.sql.type.TypeEnvironment;
import io.seqgate.sql.type.ValueSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes the columns and rows of a result by their SQL types. Confined to the event loop. */
final class ResultWriter implements ValueSink {
  private static final int MAX_CACHED_COLUMNS = 16;

  private final ResponseSink responseSink;

  // The last description is cached, because a plan has the same columns in every execution.
  private List<Column> lastColumns = List.of();
  private List<ColumnDescription> lastDescription = List.of();

  ResultWriter(ResponseSink responseSink) {
    this.responseSink = responseSink;
  }

  void writeRowDescription(List<Column> columns, FormatCodes formats) {
    if (!columns.equals(lastColumns)) {
      lastColumns = columns;
      lastDescription = columns.stream().map(ResultWriter::describeColumn).toList();
    }
    responseSink.writeRowDescription(lastDescription, formats);
    if (columns.size() > MAX_CACHED_COLUMNS) {
      lastColumns = List.of();
      lastDescription = List.of();
    }
  }

  void writeRow(
      List<Column> columns,
      @Nullable Object[] row,
      FormatCodes formats,
      TypeEnvironment environment) {
    responseSink.beginRow(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).type().writeField(row[i], formats.test(i), this, environment);
    }
    responseSink.endRow();
  }

  @Override
  public void writeNull() {
    responseSink.writeNull();
  }

  @Override
  public void writeText(String text) {
    responseSink.writeText(text);
  }

  @Override
  public void writeIntegerAsText(long value) {
    responseSink.writeIntegerAsText(value);
  }

  @Override
  public void writeInt2(long value) {
    responseSink.writeBinaryInteger(value, Short.BYTES);
  }

  @Override
  public void writeInt4(long value) {
    responseSink.writeBinaryInteger(value, Integer.BYTES);
  }

  @Override
  public void writeInt8(long value) {
    responseSink.writeBinaryInteger(value, Long.BYTES);
  }

  @Override
  public void writeBytes(byte[] bytes) {
    responseSink.writeBytes(bytes);
  }

  private static ColumnDescription describeColumn(Column column) {
    Type type = column.type();
    return new ColumnDescription(column.name(), type.getOid(), type.getLength());
  }
}
