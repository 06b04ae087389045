/**
 * {@code seqgate cluster}: membership and leadership, peer certificates, and a local trial cluster.
 * May use the store and the other packages of the gateway.
 */
package io.seqgate.gateway.cluster;
