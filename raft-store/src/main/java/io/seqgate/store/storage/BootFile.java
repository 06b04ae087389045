package io.seqgate.store.storage;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Maintains the {@link BootRecord} of a data directory, by which a node recognizes a file-level
 * copy of its own directory, and a block-level copy of a peer's.
 *
 * <p>Thread-safe. The monitor serializes writes; the getters never block, and never return a state
 * of this node that is not durable.
 */
public final class BootFile {
  static final String FILE_NAME = "boot";

  private final Path root;
  private final Path file;
  private volatile BootRecord saved;
  private boolean progressFailureLogged;

  /** Each run in this map is durable, but its applied index may be ahead of {@link #saved}. */
  private final Map<String, Boot> peerBoots;

  private BootFile(Path root, BootRecord saved) {
    this.root = root;
    this.file = root.resolve(FILE_NAME);
    this.saved = saved;
    this.peerBoots = new ConcurrentHashMap<>(saved.peerBoots());
  }

  /** Returns the state of a directory that has no boot file yet. Writes nothing. */
  static BootFile newEmpty(Path root, NodeIdentity identity) {
    BootHistory history = BootHistory.startingAt(identity.bootNumber());
    return new BootFile(root, new BootRecord(identity.directoryId(), history, Map.of(), ""));
  }

  /**
   * Reads the file, and throws a {@link StoreException} if the directory is a copy or was rejected.
   * Writes nothing.
   *
   * <p>The first release neither writes nor deletes this file. So a directory of its format is
   * adopted if it has none, and stays valid if that release runs on it again, which only raises the
   * boot number in the identity file.
   */
  static BootFile verify(Path root, NodeIdentity identity, int formatVersion) throws IOException {
    Path file = root.resolve(FILE_NAME);
    if (Files.notExists(file)) {
      if (formatVersion > FormatVersion.INITIAL) {
        throw StoreException.forCorruptFile(file, "the file is missing");
      }
      return newEmpty(root, identity);
    }
    if (Files.size(file) == 0) {
      throw newCopyError(root, file + " is empty, as it is in a hard-linked copy");
    }
    BootRecord.Stored stored = BootRecord.read(file);
    BootRecord content = stored.content();
    if (!stored.fingerprint().matches(file)) {
      throw newCopyError(root, file + " is not the file that the node wrote");
    }
    // A start writes the identity file before this one, so a crash cannot leave it behind.
    if (!content.directoryId().equals(identity.directoryId())
        || content.history().getCurrent().number() > identity.bootNumber()) {
      throw newCopyError(root, "its identity file was replaced after the node's last start");
    }
    if (!content.rejection().isEmpty()) {
      throw newRejectionError(root, content.rejection());
    }
    return new BootFile(root, content);
  }

  private static StoreException newCopyError(Path root, String evidence) {
    return StoreException.forUnusableDirectory(
        root + " is a copy, or was overwritten with one: " + evidence);
  }

  private static StoreException newRejectionError(Path root, String reason) {
    return StoreException.forUnusableDirectory(root + " is rejected: " + reason);
  }

  public BootHistory getHistory() {
    return saved.history();
  }

  /** Returns the latest state in which this node has seen {@code peer}, or null if it has not. */
  public @Nullable Boot getPeerBoot(String peer) {
    return peerBoots.get(peer);
  }

  /** Begins a run. The identity file must already have {@code bootNumber}. */
  synchronized void recordStart(long bootNumber) throws IOException {
    save(saved.history().withNextBoot(bootNumber), peerBoots, saved.rejection());
  }

  /**
   * Undoes {@link #recordStart}, if no peer can have seen the run. Otherwise a supervisor's failing
   * starts would evict the runs by which peers recognize a revert.
   */
  public synchronized void discardFailedStart() throws IOException {
    save(saved.history().withoutCurrentBoot(), peerBoots, saved.rejection());
  }

  /** Replaces the file, which invalidates every copy that was taken before. */
  public synchronized void recordAppliedIndex(long appliedIndex) throws IOException {
    save(saved.history().withAppliedIndex(appliedIndex), peerBoots, saved.rejection());
  }

  /**
   * Like {@link #recordAppliedIndex}, but writes nothing if neither this node nor a peer has
   * progressed. A failure is left to the next call, since progress is announced only once it is
   * durable.
   */
  public synchronized void saveProgress(long appliedIndex) {
    if (appliedIndex <= getHistory().getCurrent().appliedIndex()
        && peerBoots.equals(saved.peerBoots())) {
      return;
    }
    try {
      recordAppliedIndex(appliedIndex);
      progressFailureLogged = false;
    } catch (IOException e) {
      if (!progressFailureLogged) {
        LoggerFactory.getLogger(BootFile.class)
            .warn(
                "Cannot write {}, and will retry: {}", file, StoreException.getRootCauseMessage(e));
      }
      progressFailureLogged = true;
    }
  }

  /**
   * Records a state of {@code peer}. A new run is durable when this returns. Progress within the
   * known run never blocks, and becomes durable with the next write.
   */
  public void recordPeerBoot(String peer, Boot boot) {
    if (isKnownRun(peer, boot)) {
      peerBoots.merge(peer, boot, Boot.LATER);
      return;
    }
    synchronized (this) {
      Map<String, Boot> updated = new HashMap<>(peerBoots);
      updated.merge(peer, boot, Boot.LATER);
      saveOrHalt(saved.history(), updated, saved.rejection());
      peerBoots.merge(peer, boot, Boot.LATER);
    }
  }

  /** Returns whether {@code boot} is a state of the latest run in which {@code peer} was seen. */
  public boolean isKnownRun(String peer, Boot boot) {
    Boot known = peerBoots.get(peer);
    return known != null && known.isSameRun(boot);
  }

  /**
   * Durably marks the directory as rejected, and returns the error that every later start also
   * throws. The first reason is kept.
   */
  public synchronized StoreException recordRejection(String reason) {
    if (saved.rejection().isEmpty()) {
      saveOrHalt(saved.history(), peerBoots, reason);
    }
    return newRejectionError(root, saved.rejection());
  }

  private void saveOrHalt(BootHistory history, Map<String, Boot> peers, String rejection) {
    try {
      save(history, peers, rejection);
    } catch (IOException e) {
      throw DurableFiles.haltProcess("cannot write " + file, e);
    }
  }

  private void save(BootHistory history, Map<String, Boot> peers, String rejection)
      throws IOException {
    BootRecord updated = new BootRecord(saved.directoryId(), history, peers, rejection);
    updated.write(file);
    saved = updated;
  }
}
