/** Tests the system catalog, Seqgate's own views, and psql's meta-commands. */
package io.seqgate.tests.catalog;
