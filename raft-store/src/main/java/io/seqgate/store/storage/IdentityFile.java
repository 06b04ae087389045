package io.seqgate.store.storage;

import io.seqgate.store.api.FormatVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;

/** The content of the file {@code identity}. {@code formatVersion} covers the whole directory. */
record IdentityFile(NodeIdentity identity, int formatVersion) {
  static IdentityFile read(Path file) throws IOException {
    return TextFields.readFile(
        file,
        fields -> {
          // The version is checked first, because a newer format may have other fields.
          int formatVersion = Integer.parseInt(fields.getString("format"));
          FormatVersion.rejectIfNewer(formatVersion, file);
          return new IdentityFile(parseIdentity(fields), formatVersion);
        });
  }

  private static NodeIdentity parseIdentity(TextFields fields) {
    String clusterId = fields.getString("cluster");
    return new NodeIdentity(
        clusterId.isEmpty() ? clusterId : UUID.fromString(clusterId).toString(),
        fields.getString("node"),
        fields.getString("directory"),
        fields.getString("address"),
        fields.getLong("block_size"),
        fields.getLong("boot"),
        Boolean.parseBoolean(fields.getString("admitted")),
        new Membership(
            fields.getLong("members_index"),
            fields.getPairs("members"),
            fields.getPairs("previous_members")),
        fields.getPairs("met"));
  }

  void write(Path file) throws IOException {
    Membership membership = identity.membership();
    DurableFiles.writeAtomically(
        file,
        TextFields.encode(
            "format=" + formatVersion,
            "cluster=" + identity.clusterId(),
            "node=" + identity.node(),
            "directory=" + identity.directoryId(),
            "address=" + identity.address(),
            "block_size=" + identity.blockSize(),
            "boot=" + identity.bootNumber(),
            "admitted=" + identity.admitted(),
            "members_index=" + membership.index(),
            "members=" + Membership.formatPairs(membership.current()),
            "previous_members=" + Membership.formatPairs(membership.previous()),
            "met=" + Membership.formatPairs(identity.peerDirectoryIds())));
  }
}
