package io.seqgate.sql.execution;

import org.jspecify.annotations.Nullable;

/**
 * The volatile call that is the only thing in a plan that has a side effect or can fail. Because
 * nothing else can fail, {@code nextval} may allocate the values of later calls in advance, and
 * {@code next_nonce} may commit without taking a lock.
 *
 * @param singleCall the call, if it is evaluated exactly once
 * @param repeatedCall the call, if it is evaluated with the same arguments for each row of one
 *     function in FROM
 */
public record SoleCall(@Nullable Invocation singleCall, @Nullable Invocation repeatedCall) {
  public static final SoleCall NONE = new SoleCall(null, null);
}
