package io.seqgate.store.recovery;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.state.WriteBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps writes that may be uncommitted from moving a sequence back. They cannot be skipped, because
 * they may also be committed, and later entries then build on them. So they are applied, and each
 * sequence is afterwards advanced to the furthest position that its id or its name has had. Not
 * thread-safe.
 */
final class PositionGuard {
  private final WriteBatch batch;
  private final List<SavedSequence> savedSequences = new ArrayList<>();

  private record SavedSequence(CatalogEntry schema, CatalogEntry entry) {}

  PositionGuard(RecordCache recordCache) {
    batch = new WriteBatch(recordCache);
    batch.setFormatVersion(FormatVersion.LATEST);
  }

  /** Call before {@code stored} is replaced by {@code written}, which is null for a drop. */
  void onWrite(CatalogEntry stored, @Nullable CatalogEntry written) {
    if (stored.sequence() != null
        && (written == null
            || !written.name().equals(stored.name())
            || isBehind(written, stored))) {
      CatalogEntry schema = requireNonNull(batch.getEntry(stored.name().parentId()));
      savedSequences.add(new SavedSequence(schema, stored));
    }
  }

  /** Restores the saved positions, and reports each sequence that this changes. */
  void restorePositions(Consumer<String> warningConsumer) {
    for (SavedSequence saved : savedSequences.reversed()) {
      if (restorePosition(saved)) {
        warningConsumer.accept(
            "%s.%s keeps its position (%d): a later log entry sets it back or drops it, but may not have taken effect"
                .formatted(
                    saved.schema().name().text(),
                    saved.entry().name().text(),
                    saved.entry().requireSequence().lastValue()));
      }
      batch.publishChanges();
    }
  }

  private boolean restorePosition(SavedSequence saved) {
    CatalogEntry entry = saved.entry();
    CatalogEntry schema = batch.findEntry(saved.schema().name());
    if (schema == null) {
      schema = batch.getEntry(saved.schema().id());
    }
    EntryName name =
        schema == null ? entry.name() : new EntryName(schema.id(), entry.name().text());
    if (batch.getEntry(entry.id()) == null && batch.findEntry(name) == null) {
      if (schema == null) {
        batch.insertEntry(saved.schema());
      }
      batch.insertEntry(entry.withName(name));
      return true;
    }
    boolean isAdvancedById = advanceIfBehind(batch.getEntry(entry.id()), entry);
    return advanceIfBehind(batch.findEntry(name), entry) || isAdvancedById;
  }

  private boolean advanceIfBehind(@Nullable CatalogEntry current, CatalogEntry saved) {
    if (current == null || !isBehind(current, saved)) {
      return false;
    }
    SequenceState state = current.requireSequence();
    SequenceState savedState = saved.requireSequence();
    SequenceState advanced =
        haveSameDirection(state, savedState) ? state.advancePast(savedState.lastValue()) : null;
    if (advanced == null) {
      // The current options cannot represent the position.
      advanced =
          state.withNewIncarnation(
              savedState.options(), savedState.lastValue(), savedState.called());
    }
    batch.updateEntry(current.withSequence(advanced));
    return true;
  }

  /** Returns whether {@code entry} could issue a value that {@code other} has passed. */
  private static boolean isBehind(CatalogEntry entry, CatalogEntry other) {
    SequenceState state = entry.requireSequence();
    SequenceState otherState = other.requireSequence();
    int comparison = state.getCurrentValue().compareTo(otherState.getCurrentValue());
    return !haveSameDirection(state, otherState)
        || (state.options().isAscending() ? comparison < 0 : comparison > 0);
  }

  private static boolean haveSameDirection(SequenceState left, SequenceState right) {
    return left.options().isAscending() == right.options().isAscending();
  }
}
