package io.seqgate.sql.catalog;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.DateTimes;
import io.seqgate.sql.type.Numbers;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.SequenceOptions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The view {@code seqgate.sequences}. {@code create_sequence} and {@code update_sequence} return a
 * row of the same type.
 */
public final class SequencesView {
  /** The columns whose values change when values are allocated. */
  private static final List<String> POSITION_COLUMNS =
      List.of("current_value", "incarnation", "revision", "updated_at", "percent_used");

  static final RelationBuilder<QualifiedSequence> BUILDER =
      SequenceTables.addNameLookups(
              RelationBuilder.of(Schemas.SEQGATE, "sequences", SequencesView::readSequences),
              "schema",
              "name")
          .column("schema", QualifiedSequence::schema)
          .column("name", QualifiedSequence::getName)
          .column(
              "current_value",
              restrictToReaders(sequence -> toBigint(sequence.getState().getCurrentValue())))
          .column("initial_value", sequence -> toBigint(sequence.getState().getInitialValue()))
          .column("increment", sequence -> sequence.getOptions().increment())
          .column("min_value", sequence -> sequence.getOptions().minValue())
          .column(
              "max_value",
              sequence ->
                  nullIfDefault(
                      sequence.getOptions().maxValue(),
                      Numbers.getMaxValue(sequence.getOptions().bitWidth())))
          .column("cycle", sequence -> sequence.getOptions().cycle())
          .column("data_type", sequence -> sequence.getType().getSqlName())
          .column(
              "block_size",
              sequence ->
                  nullIfDefault(
                      sequence.getOptions().blockSize(), SequenceOptions.DEFAULT_BLOCK_SIZE))
          .column("ordered", sequence -> sequence.getOptions().ordered())
          .column("incarnation", restrictToReaders(sequence -> sequence.getState().incarnation()))
          .column("revision", restrictToReaders(sequence -> sequence.entry().revision()))
          .constantColumn("durability", "persistent")
          .column(
              "created_at",
              (sequence, session) -> toTimestamp(sequence.entry().createdAtMicros(), session))
          .column("updated_at", SequencesView::getUpdatedAt)
          .column(
              "percent_used",
              restrictToReaders(sequence -> roundPercent(sequence.getState().getPercentUsed())));

  public static final List<Column> COLUMNS = BUILDER.getDefinition().columns();

  private static final Relation<QualifiedSequence> RELATION = BUILDER.build();

  private SequencesView() {}

  /** Returns the values of {@link #COLUMNS} for {@code sequence}. */
  public static @Nullable Object[] toRow(SessionContext session, CatalogEntry sequence) {
    QualifiedSequence qualified = QualifiedSequence.of(session, sequence);
    return RELATION.attributes().stream()
        .map(attribute -> attribute.getter().apply(qualified, session))
        .toArray();
  }

  private static Stream<QualifiedSequence> readSequences(ScanRequest scan, SessionContext session) {
    if (POSITION_COLUMNS.stream().anyMatch(scan::isColumnReferenced)) {
      QualifiedSequence.awaitReplicaCatchUp(session);
    }
    return SequenceTables.readByName(scan, "schema", "name");
  }

  /**
   * Wraps {@code value} so that it is NULL for a role that may not read the sequence's position.
   */
  private static RelationBuilder.SessionColumnValue<QualifiedSequence> restrictToReaders(
      RelationBuilder.ColumnValue<QualifiedSequence> value) {
    return (sequence, session) ->
        session.getPrivileges().canReadPosition(sequence.entry()) ? value.compute(sequence) : null;
  }

  private static @Nullable Object getUpdatedAt(QualifiedSequence sequence, SessionContext session) {
    return restrictToReaders(row -> toTimestamp(row.entry().updatedAtMicros(), session))
        .compute(sequence, session);
  }

  /**
   * Returns null if {@code value} is outside the range of bigint. That happens to the value one
   * increment before a start value at the limit of the range.
   */
  static @Nullable Long toBigint(BigInteger value) {
    return value.bitLength() < Long.SIZE ? value.longValue() : null;
  }

  private static @Nullable Long nullIfDefault(long value, long defaultValue) {
    return value == defaultValue ? null : value;
  }

  /**
   * Converts an entry's timestamp. It is 0 until the entry is committed, and the transaction's
   * start time is shown instead.
   */
  private static Instant toTimestamp(long epochMicros, SessionContext session) {
    return epochMicros == 0 ? session.getTransactionStart() : DateTimes.ofEpochMicros(epochMicros);
  }

  /** Rounds down, so that a sequence with remaining values never shows 100. */
  private static BigDecimal roundPercent(double percentUsed) {
    return BigDecimal.valueOf(percentUsed).setScale(2, RoundingMode.DOWN);
  }
}
