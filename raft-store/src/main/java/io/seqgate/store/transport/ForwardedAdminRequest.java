package io.seqgate.store.transport;

/**
 * An {@link AdminRequest} on the wire. It is sent outside the stream and its handshake, so it names
 * its cluster.
 */
record ForwardedAdminRequest(String clusterId, AdminRequest request) {}
