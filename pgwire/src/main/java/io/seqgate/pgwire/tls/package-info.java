/**
 * The server's TLS certificate, reloaded when its files change. It may use Netty and scram-common,
 * and no other package of Seqgate.
 */
package io.seqgate.pgwire.tls;
