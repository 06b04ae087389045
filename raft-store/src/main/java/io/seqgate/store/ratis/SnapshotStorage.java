package io.seqgate.store.ratis;

import static java.util.Objects.requireNonNullElse;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.spi.FatalErrorHandler;
import io.seqgate.store.storage.Checkpoint;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import java.io.File;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.LmdbException;

/**
 * Presents the latest checkpoint to Ratis as its latest snapshot. It also keeps the files of a
 * snapshot that is being received; {@link SnapshotExporter} writes those to send. Thread-safe.
 */
record SnapshotStorage(Path transferDirectory, LmdbKeyValueStore keyValueStore)
    implements StateMachineStorage {
  private static final String MD5_SUFFIX = ".md5";

  @Override
  public @Nullable SnapshotInfo getLatestSnapshot() {
    Checkpoint latest = keyValueStore.getCheckpoint();
    return latest.index() < 0
        ? null
        : new FileListSnapshotInfo(List.of(), latest.term(), latest.index());
  }

  /**
   * Passes one chunk of a leader's snapshot to Ratis. Halts the process if it cannot be written:
   * Ratis would only fail the request, and the leader would send the snapshot again for ever.
   */
  InstallSnapshotReplyProto receiveChunk(RaftServer server, InstallSnapshotRequestProto request)
      throws IOException {
    InstallSnapshotReplyProto reply;
    try {
      reply = server.installSnapshot(request);
    } catch (IOException e) {
      if (!isDiskFailure(e)) {
        throw e;
      }
      deleteTransfersExcept("");
      throw DurableFiles.haltProcess("cannot write the leader's snapshot in " + getTmpDir(), e);
    }
    if (request.getSnapshotChunk().getRequestIndex() == 0
        && reply.getResult() == InstallSnapshotResult.SUCCESS) {
      // Ratis handles chunks under this lock, so no other transfer is being staged.
      synchronized (
          server.getDivision(
              ProtoUtils.toRaftGroupId(request.getServerRequest().getRaftGroupId()))) {
        deleteTransfersExcept("snapshot-" + request.getSnapshotChunk().getRequestId());
      }
    }
    return reply;
  }

  /**
   * Ratis reports a chunk that is out of order, for example, with a plain {@link IOException}, as
   * the JDK does a full disk. Only the code that created the exception tells them apart.
   */
  private static boolean isDiskFailure(IOException failure) {
    StackTraceElement[] frames = failure.getStackTrace();
    return !(failure instanceof ClosedByInterruptException)
        && frames.length > 0
        && "java.base".equals(frames[0].getModuleName());
  }

  /** Ratis gives each transfer a directory, and never deletes that of an abandoned one. */
  private void deleteTransfersExcept(String directoryName) {
    File[] directories = getTmpDir().listFiles((_, name) -> !name.equals(directoryName));
    try {
      for (File directory : requireNonNullElse(directories, new File[0])) {
        DurableFiles.deleteRecursively(directory.toPath());
      }
    } catch (IOException e) {
      throw DurableFiles.haltProcess("cannot delete a partial snapshot in " + getTmpDir(), e);
    }
  }

  /** Stages the snapshot that Ratis has just received, and deletes abandoned transfers. */
  void stageReceivedSnapshot() {
    try {
      for (Path directory : DurableFiles.listFiles(getTmpDir().toPath())) {
        // Ratis writes the MD5 file once the snapshot is complete and its digest matches.
        List<Path> digestFiles =
            DurableFiles.listFiles(directory).stream()
                .filter(file -> file.toString().endsWith(MD5_SUFFIX))
                .toList();
        if (digestFiles.isEmpty()) {
          DurableFiles.deleteRecursively(directory);
          continue;
        }
        String digestPath = digestFiles.getFirst().toString();
        Files.delete(digestFiles.getFirst());
        keyValueStore.stageSnapshot(
            Path.of(digestPath.substring(0, digestPath.length() - MD5_SUFFIX.length())));
      }
    } catch (IOException | LmdbException e) {
      throw DurableFiles.haltProcess("cannot stage the leader's snapshot", e);
    } catch (StoreException e) {
      // The file matched the leader's MD5 digest, so the disk is not the cause. A checkpoint of a
      // newer format version fails here.
      throw FatalErrorHandler.haltProcess(
          "cannot stage the leader's snapshot: " + e.getMessage(), e);
    }
  }

  @Override
  public File getSnapshotDir() {
    return transferDirectory.resolve("out").toFile();
  }

  @Override
  public File getTmpDir() {
    return transferDirectory.resolve("in").toFile();
  }

  @Override
  public void init(RaftStorage storage) {}

  @Override
  public void format() {}

  @Override
  public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}
}
