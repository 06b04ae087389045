package io.seqgate.store;

import io.seqgate.store.api.ShellWords;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.storage.PeerAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The commands that recover from an unusable data directory. Each is on its own line, indented by
 * two spaces, and none changes that directory or replaces a file.
 *
 * @param identity null if it cannot be read
 * @param peerTls the value of {@code --peer-tls}
 */
record RecoveryCommands(Path root, @Nullable NodeIdentity identity, @Nullable Path peerTls) {
  private static final String PARENT_PLACEHOLDER = "PARENT_DIR";
  private static final int NAME_SUFFIX_LENGTH = 4;
  private static final int MAX_NAME_PREFIX_LENGTH = 58;

  /** Adds the commands to {@code failure} if it reports an unusable directory. */
  StoreException appendTo(StoreException failure) {
    return failure.getDirectoryProblem() == null
        ? failure
        : new StoreException(
            failure.getMessage() + "\n" + (formatNotes() + formatCommands()).strip(), failure);
  }

  private String formatNotes() {
    StringBuilder notes = new StringBuilder();
    if (identity != null && !identity.admitted() && !identity.clusterId().isEmpty()) {
      notes.append(
          "Only if no member has ever served, empty every member's directory and repeat init on"
              + " each.\n");
    }
    if (!canCreateSiblings()) {
      notes.append(PARENT_PLACEHOLDER + " is a writable directory on persistent storage.\n");
    }
    return notes
        + "Give serve its usual options, and name the new directory in the service's settings.\n";
  }

  /** The parent of a mounted volume may be a container's own file system, which is discarded. */
  private boolean canCreateSiblings() {
    Path parent = root.getParent();
    try {
      return parent != null
          && Files.isWritable(parent)
          && Files.getFileStore(parent).equals(Files.getFileStore(root));
    } catch (IOException _) {
      return false;
    }
  }

  private String formatCommands() {
    String restore = "Restore into a new store, while no other copy of this one runs.";
    String restoreCluster =
        "If a majority is lost, stop every member, and restore the one with the newest data.";
    if (identity == null) {
      return formatReplacement("NAME", "NEW_NAME", "HOST:PORT", false)
          + formatRestore(
              "If it is not a member, or a majority is lost: " + restore, ShellWords.quote(root));
    }
    if (identity.isSoleVoter()) {
      return formatRestore(restore, ShellWords.quote(root));
    }
    String address = identity.address();
    boolean needsCertificate = peerTls != null || !PeerAddress.parse(address).isLoopback();
    return formatReplacement(identity.node(), deriveNewName(identity), address, needsCertificate)
        // A directory that was never admitted is empty, and its backup would restart every
        // sequence.
        + formatRestore(
            restoreCluster, identity.admitted() ? ShellWords.quote(root) : "SURVIVOR_DIR");
  }

  private String formatReplacement(
      String node, String newNode, String address, boolean needsCertificate) {
    Path newDirectory = findUnusedPath("-" + newNode, "");
    Path tlsDirectory = peerTls == null ? newDirectory.resolve("tls") : peerTls.toAbsolutePath();
    String certificateSteps =
        """
        Where the directory certs holds ca.key, create a certificate. Copy it, its key and ca.crt to %s:
          seqgate cluster certificates --out certs --peers %s=%s
        """
            .formatted(ShellWords.quote(tlsDirectory), newNode, ShellWords.quote(address));
    return """
    If the original %1$s still serves, delete this directory. Otherwise, while a majority serves,
    replace %1$s. The cluster commands reach a running member through --url or SEQGATE_URL:
      seqgate cluster remove %1$s
    %5$s  seqgate init --data %3$s --node %2$s --join %4$s
      seqgate serve --data %3$s%6$s
      seqgate cluster add %2$s %4$s
    """
        .formatted(
            node,
            newNode,
            ShellWords.quote(newDirectory),
            ShellWords.quote(address),
            needsCertificate ? certificateSteps : "",
            peerTls == null ? "" : " --peer-tls " + ShellWords.quote(tlsDirectory));
  }

  private String formatRestore(String introduction, String sourceDirectory) {
    return """
    %1$s
    Choose N above the number of values that any sequence may have issued since this data was
    current. If the first command cannot read the directory, restore your latest backup instead:
      seqgate backup %2$s --data %3$s
      seqgate restore %2$s --data %4$s --skip N
      seqgate serve --data %4$s
    """
        .formatted(
            introduction,
            ShellWords.quote(findUnusedPath("", ".jsonl")),
            sourceDirectory,
            ShellWords.quote(findUnusedPath("-restored", "")));
  }

  /**
   * A name is never used twice, and a wiped node does not know which ones were, so the suffix comes
   * from the random directory id. It replaces the suffix of an earlier replacement.
   */
  private static String deriveNewName(NodeIdentity identity) {
    String prefix = identity.node().replaceFirst("-[0-9a-f]{" + NAME_SUFFIX_LENGTH + "}$", "");
    return truncate(prefix, MAX_NAME_PREFIX_LENGTH)
        + "-"
        + truncate(identity.directoryId(), NAME_SUFFIX_LENGTH);
  }

  private static String truncate(String text, int maxLength) {
    return text.substring(0, Math.min(text.length(), maxLength));
  }

  /** Returns a path that does not exist, if possible beside the data directory. */
  private Path findUnusedPath(String suffix, String extension) {
    String base = canCreateSiblings() ? root.toString() : PARENT_PLACEHOLDER + "/seqgate";
    Path path = Path.of(base + suffix + extension);
    for (int number = 2; Files.exists(path, LinkOption.NOFOLLOW_LINKS); number++) {
      path = Path.of(base + suffix + "-" + number + extension);
    }
    return path;
  }
}
