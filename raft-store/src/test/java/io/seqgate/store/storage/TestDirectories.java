package io.seqgate.store.storage;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;

/** Makes a file-level copy of a stopped node's directory pass the local check for copies. */
public final class TestDirectories {
  private TestDirectories() {}

  /**
   * Turns the copy in {@code root} into what a block-level snapshot would have given. Does nothing
   * if its boot file is missing or corrupt.
   */
  public static void simulateBlockLevelCopy(Path root) {
    rewriteBootFile(root, UnaryOperator.identity());
  }

  /** Like {@link #simulateBlockLevelCopy}, and also forgets the index that the log must reach. */
  public static void acceptCopy(Path root) {
    rewriteBootFile(root, history -> BootHistory.startingAt(history.getCurrent().number()));
  }

  /** Makes the node listen on {@code address}, while its peers still know the previous one. */
  public static void changeListenAddress(Path root, String address) throws IOException {
    try (DataDirectory directory = DataDirectory.open(root)) {
      directory.updateIdentity(self -> self.withAddress(address).withMembership(self.membership()));
    }
  }

  private static void rewriteBootFile(Path root, UnaryOperator<BootHistory> change) {
    Path file = root.resolve(BootFile.FILE_NAME);
    try {
      if (Files.exists(file)) {
        BootRecord saved = BootRecord.read(file).content();
        new BootRecord(
                saved.directoryId(),
                change.apply(saved.history()),
                saved.peerBoots(),
                saved.rejection())
            .write(file);
      }
    } catch (StoreException _) {
      // The corruption stays, for the node to report.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
