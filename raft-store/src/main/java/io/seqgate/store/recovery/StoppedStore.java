package io.seqgate.store.recovery;

import io.seqgate.store.api.Store;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.ratis.workaround.AppliedIndexFile;
import io.seqgate.store.ratis.workaround.RaftLogReader;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.storage.StoppedDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.lmdbjava.LmdbException;

/**
 * The state in a stopped node's directory: its checkpoint, with all of its log applied. Reading it
 * needs no quorum and changes nothing in the directory, on which no node can start meanwhile.
 *
 * @param snapshot valid only during the call of {@link Reader#read}
 * @param lastEntryTime the leader's wall clock at the last log entry
 * @param warnings each kind of damage or doubt, as a sentence without a final period
 */
public record StoppedStore(
    Store.Snapshot snapshot,
    long lastTerm,
    long lastIndex,
    Instant lastEntryTime,
    Completeness completeness,
    List<String> warnings) {

  /** How the snapshot relates to the values that clients have received. */
  public enum Completeness {
    /** It includes every value that this directory has issued, and no other node has issued any. */
    COMPLETE,
    /** It may lack later changes, or those of lost log entries. */
    MAY_LAG,
    /** It comes from corrupt tables, so a position may be wrong by any amount. */
    UNVERIFIED
  }

  /** Uses a {@link StoppedStore} while its directory is open. */
  public interface Reader<T> {
    T read(StoppedStore store) throws IOException;
  }

  /**
   * Opens the directory at {@code path}, and returns the result of {@code reader}. Throws a {@link
   * StoreException} if a node is running on it, or if it holds no data.
   */
  public static <T> T read(Path path, Reader<T> reader) throws IOException {
    try (StoppedDirectory directory = StoppedDirectory.open(path)) {
      List<String> warnings = new ArrayList<>();
      RaftLogReader logReader =
          new RaftLogReader(
              directory.getLogDirectory(), directory.getFormatVersion(), warnings::add);
      try (RecoveredTables tables =
          RecoveredTables.load(
              directory.getDatabaseFile(), logReader.hasFirstSegment(), warnings::add)) {
        StoppedStore store = replayLog(directory, tables, logReader, warnings);
        try (Store.Snapshot _ = store.snapshot()) {
          return reader.read(store);
        }
      }
    } catch (LmdbException e) {
      throw StoreException.of("cannot read " + path, e);
    }
  }

  private static StoppedStore replayLog(
      StoppedDirectory directory,
      RecoveredTables tables,
      RaftLogReader logReader,
      List<String> warnings)
      throws IOException {
    // The reasons why values may have been issued that the directory does not show.
    List<String> doubts = new ArrayList<>();
    boolean isSoleVoter = checkIdentity(directory, doubts::add);
    long appliedIndex = readAppliedIndex(directory, doubts::add);

    // A sole voter commits every entry in its log when it restarts. The original of a copy may have
    // lost the last of them instead.
    LogReplayer replayer =
        new LogReplayer(tables, isSoleVoter ? Long.MAX_VALUE : appliedIndex, warnings::add);
    if (!logReader.readEntries(tables.getIndex(), replayer::applyEntry)) {
      doubts.add("log entries after %d may be lost".formatted(replayer.getLastIndex()));
    }
    replayer.reportLostEntries(appliedIndex);
    warnings.addAll(doubts);
    if (!replayer.hasData()) {
      throw new StoreException(
          "%s holds no data%s. Use the directory of a member that has served, or an earlier backup."
              .formatted(
                  directory.getRoot(),
                  tables.isVerified() && !replayer.hasLostEntries()
                      ? ": no node has served from it"
                      : " that is readable: " + String.join("; ", warnings)));
    }
    Store.Snapshot snapshot = replayer.finishReplay();
    Completeness completeness =
        !tables.isVerified()
            ? Completeness.UNVERIFIED
            : doubts.isEmpty() && !replayer.hasLostEntries()
                ? Completeness.COMPLETE
                : Completeness.MAY_LAG;
    return new StoppedStore(
        snapshot,
        replayer.getLastTerm(),
        replayer.getLastIndex(),
        replayer.getLastEntryTime(),
        completeness,
        List.copyOf(warnings));
  }

  /** Returns whether the node is known to be its store's only voter, on its original directory. */
  private static boolean checkIdentity(StoppedDirectory directory, Consumer<String> doubtConsumer) {
    String problem = directory.getIdentityProblem();
    if (problem != null) {
      doubtConsumer.accept(problem);
    }
    NodeIdentity self = directory.getIdentity();
    if (self == null) {
      return false;
    }
    if (!self.isSoleVoter()) {
      doubtConsumer.accept(
          ("node %s is one member of a cluster and may lag it. If other members' directories"
                  + " survive, use the one with the highest log term, and then the highest entry")
              .formatted(self.node()));
      return false;
    }
    return problem == null;
  }

  private static long readAppliedIndex(StoppedDirectory directory, Consumer<String> doubtConsumer)
      throws IOException {
    try {
      return Math.max(
          AppliedIndexFile.readIndex(directory.getAppliedIndexFile()),
          directory.getSyncedAppliedIndex());
    } catch (StoreException e) {
      doubtConsumer.accept(
          StoppedDirectory.getProblemOrRethrow(e) + ", so the end of the log cannot be verified");
      return directory.getSyncedAppliedIndex();
    }
  }
}
