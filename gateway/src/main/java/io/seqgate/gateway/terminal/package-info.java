/** Terminal output: tables and progress reports. Uses only the JDK. */
package io.seqgate.gateway.terminal;
