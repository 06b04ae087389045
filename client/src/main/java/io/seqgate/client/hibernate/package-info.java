/**
 * Generates entity IDs from an {@link io.seqgate.client.IdSource}. Only this package depends on
 * Hibernate.
 */
package io.seqgate.client.hibernate;
