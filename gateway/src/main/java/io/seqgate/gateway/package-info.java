/**
 * The {@code seqgate} command's entry point and error reporting. May use every module except the
 * client. No other package uses it.
 */
package io.seqgate.gateway;
