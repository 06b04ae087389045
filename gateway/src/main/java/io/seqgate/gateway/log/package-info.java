/** Log configuration and formatting. Uses only Logback. */
package io.seqgate.gateway.log;
