/** The product's version, for the command line, the server and its metrics. Uses only the JDK. */
package io.seqgate.gateway.version;
