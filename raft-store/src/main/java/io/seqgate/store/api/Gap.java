package io.seqgate.store.api;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;

/** A range that was reserved and then lost. Some of its values may have been issued. */
public record Gap(long sequenceId, Range range, Reason reason, long recordedAtMicros)
    implements SnapshotRecord {
  public Gap {
    requireNonNull(range);
    requireNonNull(reason);
  }

  public Gap withRange(Range newRange) {
    return new Gap(sequenceId, newRange, reason, recordedAtMicros);
  }

  /** Why the range was lost. */
  public enum Reason {
    /** The leader that held the block crashed or lost leadership. */
    @Tag(0)
    LEADER_LOST("LEADER_LOST"),
    /** The node that held the block of an unordered sequence crashed or was partitioned. */
    @Tag(1)
    NODE_LOST("NODE_LOST"),
    /**
     * The holder closed the block, but the sequence could not be rewound to its unissued values.
     */
    @Tag(2)
    BLOCK_CLOSED("BLOCK_CLOSED"),
    /** A restore skipped the range, because it may have been issued after the backup. */
    @Tag(3)
    RESTORED("RESTORED"),
    /** The range covers several older gaps, and the values that were issued between them. */
    @Tag(4)
    @Since(FormatVersion.GAP_MERGING)
    MERGED("MERGED");

    private final String storedName;

    Reason(String storedName) {
      this.storedName = storedName;
    }

    /** Returns the name that backups contain. It never changes. */
    public String getStoredName() {
      return storedName;
    }

    /** Returns the reason with {@code storedName}, or throws {@link IllegalArgumentException}. */
    public static Reason fromStoredName(String storedName) {
      return Arrays.stream(values())
          .filter(reason -> reason.storedName.equals(storedName))
          .findFirst()
          .orElseThrow(() -> new IllegalArgumentException("unknown gap reason " + storedName));
    }
  }
}
