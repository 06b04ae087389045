/**
 * Connects a command to a running server as an ordinary SQL client, with the URLs, passwords and
 * certificates that psql accepts. Uses pgjdbc, picocli and Bouncy Castle.
 */
package io.seqgate.gateway.remote;
