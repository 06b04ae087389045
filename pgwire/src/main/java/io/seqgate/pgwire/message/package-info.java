/**
 * Encodes and decodes protocol messages, without any connection state. It may use Netty's buffers
 * and the {@code backend} package.
 */
package io.seqgate.pgwire.message;
