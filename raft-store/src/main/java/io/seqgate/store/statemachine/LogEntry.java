package io.seqgate.store.statemachine;

import io.seqgate.store.api.OptionalField;
import io.seqgate.store.codec.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the Raft log: the batch of commands that queued while the previous entry was in
 * flight.
 *
 * @param term the proposer's term; the entry is ignored if Raft commits it in another term
 * @param number counts the proposer's entries, so that an entry proposed twice is applied once
 * @param elapsedNanos the time since the proposer's previous entry, on its monotonic clock
 */
public record LogEntry(
    long term, long number, long wallClockMicros, long elapsedNanos, List<Item> items) {
  public static final Codec<LogEntry> CODEC = new Codec<>(LogEntry.class);

  /**
   * Encodes this entry in the store's {@code formatVersion}. An entry that raises the version is
   * encoded in the new one, so that an older release that finds it in its log reports the version.
   */
  public byte[] encode(int formatVersion) {
    int entryVersion = formatVersion;
    for (Item item : items) {
      if (item.command() instanceof Command.RaiseFormatVersion(int version)) {
        entryVersion = Math.max(entryVersion, version);
      }
    }
    return CODEC.encode(this, entryVersion);
  }

  /** A command, with the request for which its result is retained, if any. */
  public record Item(@OptionalField @Nullable RequestId requestId, Command command) {}

  /** Identifies a request uniquely across nodes and restarts. */
  public record RequestId(String node, long bootNumber, long requestNumber) {}
}
