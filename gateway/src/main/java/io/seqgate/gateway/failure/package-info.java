/** The exception with which any command reports an error to the user. Uses only the JDK. */
package io.seqgate.gateway.failure;
