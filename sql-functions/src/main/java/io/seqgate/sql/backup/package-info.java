/**
 * The relation {@code seqgate.backup}, through which a superuser reads a snapshot of the store.
 * This package may use {@code catalog} and the packages that {@code catalog} uses.
 */
package io.seqgate.sql.backup;
