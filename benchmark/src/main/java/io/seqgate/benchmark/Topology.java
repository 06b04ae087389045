package io.seqgate.benchmark;

/** The servers and data that a scenario needs. Both systems of a scenario are set up alike. */
enum Topology {
  NODE,
  /** One node with many sequences. */
  MANY,
  /** One node with TLS, and a role that has only USAGE. */
  TLS,
  CLUSTER
}
