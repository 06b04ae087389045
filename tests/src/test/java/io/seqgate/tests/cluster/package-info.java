/**
 * Tests of clusters of real processes under load: failover, catch-up, membership changes and peer
 * TLS.
 */
package io.seqgate.tests.cluster;
