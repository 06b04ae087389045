package io.seqgate.store.state;

import io.seqgate.store.api.Range;
import java.util.List;

/**
 * The reserved values that a block's holder may not have issued yet. They are recorded as gaps if
 * the holder is lost.
 *
 * @param token the sequence's revision when the latest of the ranges was reserved
 */
public record OutstandingReservation(long sequenceId, long token, List<Range> ranges) {}
