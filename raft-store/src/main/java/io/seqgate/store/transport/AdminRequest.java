package io.seqgate.store.transport;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Since;
import io.seqgate.store.api.Tag;

/** A cluster administration request, which only the leader can execute. */
public sealed interface AdminRequest {
  @Tag(0)
  record ListMembers() implements AdminRequest {}

  @Tag(1)
  record AddMember(String node, String peerAddress) implements AdminRequest {}

  @Tag(2)
  record RemoveMember(String node, @Since(FormatVersion.POSITION_RECORDS) boolean force)
      implements AdminRequest {}
}
