package io.seqgate.store.storage;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.lmdbjava.Meta;

/**
 * Loads LMDB's native library from a temporary directory and deletes that directory immediately. By
 * default, lmdbjava leaks its extracted copy whenever the process is killed.
 */
final class LmdbLibraryLoader {
  private static boolean loaded;

  private LmdbLibraryLoader() {}

  static synchronized void loadLibrary() throws IOException {
    if (loaded) {
      return;
    }
    Path directory = Files.createTempDirectory("seqgate-lmdb");
    try {
      System.setProperty("lmdbjava.extract.dir", directory.toString());
      Meta.version();
      loaded = true;
    } catch (LinkageError e) {
      throw new StoreException(
          ("cannot load LMDB from %s (%s): specify a directory that has free space and permits"
                  + " execution, with SEQGATE_JAVA_OPTS=-Djava.io.tmpdir=DIR")
              .formatted(directory, StoreException.getRootCauseMessage(e)),
          e);
    } finally {
      DurableFiles.deleteRecursively(directory);
    }
  }
}
