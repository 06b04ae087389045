/**
 * The interface between the protocol layer and the server behind it: what that server implements,
 * and where it sends its responses. It may use only the JDK.
 */
package io.seqgate.pgwire.backend;
