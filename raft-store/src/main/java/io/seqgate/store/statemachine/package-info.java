/**
 * The replicated state machine: commands, their effects on the stored state, and their results. It
 * is a deterministic function of the log, with no clock, thread or randomness, and it returns a
 * rejection as a result rather than throwing. Uses {@code api}, {@code codec} and {@code state}.
 */
package io.seqgate.store.statemachine;
