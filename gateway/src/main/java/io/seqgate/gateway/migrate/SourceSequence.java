package io.seqgate.gateway.migrate;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceState;

/** A sequence of the source database, at the position that it must have in Seqgate. */
record SourceSequence(long oid, String schema, String name, SequenceState sequence) {
  /** Returns the schema-qualified name, quoted for {@code nextval}. */
  String getQualifiedName() {
    return SqlQuoting.quoteQualifiedName(schema, name);
  }

  SourceSequence withPosition(long lastValue, boolean called) {
    if (!sequence.options().contains(lastValue)) {
      throw new CommandException(getQualifiedName() + " was altered meanwhile; import again");
    }
    return new SourceSequence(oid, schema, name, sequence.withPosition(lastValue, called));
  }

  /** Returns this sequence advanced by {@code margin} values. A cycling one stops at its bound. */
  SourceSequence withMargin(long margin) {
    if (margin == 0) {
      return this;
    }
    Range skipped = sequence.computeNextRange(1, margin);
    if (skipped == null
        || (!sequence.options().cycle() && sequence.getRemainingCount() <= margin)) {
      throw new CommandException(
          "a margin of %s would use up %s, which has %s values left; lower --margin, or --exclude it"
              .formatted(margin, getQualifiedName(), sequence.getRemainingCount()));
    }
    return withPosition(skipped.getLast(), true);
  }
}
