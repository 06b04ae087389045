/**
 * The server's side of SCRAM-SHA-256 (RFC 5802 and 7677), with channel binding. It does no I/O, and
 * may use scram-common and the {@code backend} and {@code message} packages.
 */
package io.seqgate.pgwire.scram;
