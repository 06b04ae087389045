/**
 * The interfaces between the store's logic and its environment: the replicated log, the transport
 * to peers, sorted storage and time. Ratis and LMDB implement them in production, and fakes do in
 * the simulation. Uses no other package of the store.
 */
package io.seqgate.store.spi;
