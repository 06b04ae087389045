package io.seqgate.store.ratis.workaround;

import io.seqgate.store.api.FormatVersion;
import org.apache.ratis.server.RaftServerConfigKeys;

/**
 * How a node writes its open segment, which limits what an interrupted write can explain.
 *
 * @param maxEntryCount the most entries that one sync covers
 * @param mirrored whether the segment must have a {@link SegmentMirror}. A directory of the initial
 *     format may have been written last by a release that has none.
 */
record WritePattern(int maxEntryCount, boolean mirrored) {
  /**
   * A leader has one entry in flight, and so has its predecessor in the same process. A segment
   * holds at most two chunks of each.
   */
  private static final int SINGLE_NODE_MAX_ENTRY_COUNT = 4;

  /** {@code singleNode} is true if the node has no peer address, so it is never a follower. */
  static WritePattern of(boolean singleNode, int formatVersion) {
    return new WritePattern(
        singleNode ? SINGLE_NODE_MAX_ENTRY_COUNT : RaftServerConfigKeys.Log.FORCE_SYNC_NUM_DEFAULT,
        formatVersion > FormatVersion.INITIAL);
  }
}
