package io.seqgate.sql.execution;

/**
 * Runs {@code body} with the rows of a WITH query available as a {@link Spool} in {@code
 * spoolSlot}. The {@code definition} runs once per run of the body, and only as far as it is read.
 */
public record With(RowSource definition, RowSource body, int spoolSlot, int reservationSlot)
    implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    frame.slots[spoolSlot] =
        new Spool(definition.open(frame), frame.newReservation(reservationSlot));
    return body.open(frame);
  }
}
