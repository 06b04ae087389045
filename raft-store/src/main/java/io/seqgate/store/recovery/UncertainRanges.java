package io.seqgate.store.recovery;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.statemachine.Command;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tracks how far uncertain log entries advance each sequence. Clients may never have received those
 * values, so they become gaps. Not thread-safe.
 */
final class UncertainRanges {
  private final CatalogLookup entries;

  /** By id, each state before its first uncertain command, or empty if that command created it. */
  private final Map<Long, Optional<SequenceState>> certainStates = new LinkedHashMap<>();

  UncertainRanges(CatalogLookup entries) {
    this.entries = entries;
  }

  void beforeCommand(Command command) {
    switch (command) {
      case Command.Allocate allocate -> saveState(allocate.sequenceId());
      case Command.Commit commit -> commit.writes().forEach(write -> saveState(write.id()));
      case Command.NextNonce nonce -> {
        CatalogEntry counter =
            entries.findEntry(new EntryName(EntryName.NONCE_SCHEMA_ID, nonce.counter()));
        saveState(counter == null ? nonce.idIfNew() : counter.id());
      }
      default -> {}
    }
  }

  /** Returns, for each sequence, the values between its certain and its current position. */
  List<Gap> listGaps(long nowMicros) {
    List<Gap> gaps = new ArrayList<>();
    certainStates.forEach((id, certainState) ->
        findState(id)
            .ifPresent(current -> {
              Range remaining =
                  certainState
                      .orElse(SequenceState.of(current.options()))
                      .computeNextRange(1, Long.MAX_VALUE);
              Range passed = remaining == null ? null : current.retainPassedValues(remaining);
              if (passed != null) {
                gaps.add(new Gap(id, passed, Gap.Reason.RESTORED, nowMicros));
              }
            }));
    return gaps;
  }

  private void saveState(long id) {
    certainStates.computeIfAbsent(id, this::findState);
  }

  private Optional<SequenceState> findState(long id) {
    return Optional.ofNullable(entries.getEntry(id)).map(CatalogEntry::sequence);
  }
}
