/**
 * The results that clients observed, and a check for each guarantee. The simulation and the tests
 * with real processes share them. All times in a history come from one monotonic clock.
 */
package io.seqgate.store.history;
