/**
 * Reads a stopped node's directory for a backup, with no quorum and whatever its damage. Uses the
 * storage, the log reader and the state machine, and starts no node.
 */
package io.seqgate.store.recovery;
