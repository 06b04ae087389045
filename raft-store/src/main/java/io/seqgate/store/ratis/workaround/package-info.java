/**
 * Corrections of behaviour of Apache Ratis that is unsafe or wasteful for a sequence server. Each
 * class names the behaviour that it corrects. {@code PlainRatisTest} demonstrates each behaviour on
 * an uncorrected server, so it fails when a release of Ratis makes a workaround unnecessary. Uses
 * Ratis and the storage, and not the adapter in the parent package.
 */
package io.seqgate.store.ratis.workaround;
