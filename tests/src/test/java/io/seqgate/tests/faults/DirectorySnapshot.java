package io.seqgate.tests.faults;

import io.seqgate.tests.harness.Command;
import java.io.IOException;

/** The data directory of a stopped host at one time. It can be put back once. */
final class DirectorySnapshot {
  /** How a snapshot is put back. Each script runs in the root of the host's file system. */
  enum Method {
    /** As restoring an archive does: every file gets a new inode. */
    REPLACE_FILES("rm -r data; cp -a .snapshot/content data"),

    /** As {@code cp} over the original does: a file that exists keeps its current inode. */
    OVERWRITE_FILES("cp -r --preserve=timestamps .snapshot/content/. data"),

    /** As reverting a volume or a virtual machine does: every file gets its old inode back. */
    REVERT_BLOCKS(
        "find data -type f -delete; cp -al .snapshot/inodes/. data;"
            + " cp -r --preserve=timestamps .snapshot/content/. data");

    private final String script;

    Method(String script) {
      this.script = script;
    }
  }

  private final FaultyFileSystem fileSystem;

  DirectorySnapshot(Host host) {
    fileSystem = host.getFileSystem();
    runScript("mkdir .snapshot; cp -a data .snapshot/content; cp -al data .snapshot/inodes");
  }

  void revertDirectory(Method method) throws IOException {
    runScript(method.script + "; rm -r .snapshot");
    fileSystem.markAllSynced();
  }

  private void runScript(String script) {
    Command.of("sh", "-ec", script).withWorkingDirectory(fileSystem.getRoot()).runAndGetOutput();
  }
}
