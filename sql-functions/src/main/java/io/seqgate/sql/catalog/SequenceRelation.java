package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Relation.Attribute;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.SequenceState;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The scanner of a sequence that is used as a one-row relation in FROM. It is a record so that two
 * relations for the same sequence are equal.
 */
record SequenceRelation(long id) implements Function<ScanRequest, Iterator<SequenceState>> {
  private static final List<Attribute<SequenceState>> ATTRIBUTES =
      List.of(
          new Attribute<>("last_value", Type.INT8, (sequence, _) -> sequence.lastValue()),
          new Attribute<>("log_cnt", Type.INT8, (_, _) -> 0L),
          new Attribute<>("is_called", Type.BOOL, (sequence, _) -> sequence.called()));

  static final List<Column> COLUMNS =
      ATTRIBUTES.stream().map(column -> new Column(column.name(), column.type())).toList();

  static Relation<SequenceState> of(QualifiedSequence sequence) {
    return new Relation<>(
        sequence.schema(),
        sequence.getName(),
        ATTRIBUTES,
        1,
        Map.of(),
        new SequenceRelation(sequence.getId()));
  }

  @Override
  public Iterator<SequenceState> apply(ScanRequest scan) {
    return List.of(readState(SessionContext.of(scan.getContext()), id, Privilege.SELECT))
        .iterator();
  }

  /**
   * Returns the sequence at its last issued value, as PostgreSQL would show it. The current role
   * must have one of the privileges {@code anyOf}.
   */
  static SequenceState readState(SessionContext session, long id, Privilege... anyOf) {
    QualifiedSequence.awaitReplicaCatchUp(session);
    List<QualifiedSequence> page = List.of(QualifiedSequence.requireByOid(session, id, anyOf));
    return QualifiedSequence.rewindToLastIssued(session, page).findAny().orElseThrow().getState();
  }
}
