package io.seqgate.store.api;

/**
 * The versions of the formats that a store writes to disk and sends between nodes.
 *
 * <p>A store has one format version, which is part of its replicated state. It starts at {@link
 * #INITIAL}, and the leader raises it only when every member supports the new version. It never
 * decreases. Nodes write in the store's version and read every version up to {@link #LATEST}, so
 * nodes of two releases can share a cluster during a rolling upgrade.
 */
public final class FormatVersion {
  /** The format of the first release. */
  public static final int INITIAL = 1;

  /** Stores the position of a sequence under its own key, separate from its catalog entry. */
  public static final int POSITION_RECORDS = 2;

  /** Restores the receipts of a backup. */
  public static final int RESTORED_RECEIPTS = 2;

  /** Removes from a sequence's gaps the values that it issues again after it is set back. */
  public static final int GAP_TRIMMING = 2;

  /** Deletes the replicated state of a removed node. */
  public static final int FORGOTTEN_NODES = 2;

  /** Merges the oldest gaps of a sequence that has many. */
  public static final int GAP_MERGING = 2;

  /** Spreads a large commit over several log entries. */
  public static final int STAGED_COMMITS = 2;

  /** The highest version that this release reads and writes. */
  public static final int LATEST = POSITION_RECORDS;

  private FormatVersion() {}

  /**
   * Throws a {@link StoreException} if {@code version} is newer than {@link #LATEST}.
   *
   * @param source what declares the version, such as a file, for the error message
   */
  public static void rejectIfNewer(long version, Object source) {
    if (version > LATEST) {
      throw new StoreException(
          ("%s has format version %d, but this release of Seqgate supports format versions %d to"
                  + " %d: run a newer release")
              .formatted(source, version, INITIAL, LATEST));
    }
  }
}
