/**
 * {@code seqgate backup} and {@code seqgate restore}. A backup is a stream of {@link
 * io.seqgate.store.api.SnapshotRecord}s, read from a node, a data directory or a file. May use the
 * store and the SQL module's {@code access} package.
 */
package io.seqgate.gateway.backup;
