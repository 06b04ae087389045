/** The errors and notices that are reported to clients. This package uses only the JDK. */
package io.seqgate.sql.error;
