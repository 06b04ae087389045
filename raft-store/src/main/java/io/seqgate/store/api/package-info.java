/**
 * The store's public interface: a catalog of named {@linkplain io.seqgate.store.api.CatalogEntry
 * entries}, some of which are sequences. Contains interfaces, value types and the annotations that
 * declare their encoded format. Uses only the JDK.
 */
package io.seqgate.store.api;
