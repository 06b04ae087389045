package io.seqgate.tests.harness;

import java.io.File;
import java.nio.file.Path;

/**
 * An archive of the classes that a node loads. It saves a third of the processor time of each
 * start, and the tests start hundreds of processes. Thread-safe.
 */
public final class ClassArchive {
  private static final Path BUILD_DIRECTORY = ProgramLocator.CHECKOUT.resolve("gateway/target");
  private static final File JAR = BUILD_DIRECTORY.resolve("seqgate/lib/seqgate.jar").toFile();
  private static final File ARCHIVE = BUILD_DIRECTORY.resolve("test-classes.jsa").toFile();

  /** Another build cannot use the archive, and would say so on standard error. */
  private static final String COMMON_OPTIONS =
      " -XX:+UseCompactObjectHeaders -Xlog:cds*=off:stderr -Xlog:aot*=off:stderr";

  /** The JVM options that use the archive. They have no effect if it is missing or out of date. */
  public static final String JAVA_OPTIONS = COMMON_OPTIONS + " -XX:SharedArchiveFile=" + ARCHIVE;

  private static boolean isCreating;

  private ClassArchive() {}

  /** Returns {@link #JAVA_OPTIONS}, after creating the archive if it is out of date. */
  static synchronized String getJavaOptions() {
    if (isCreating) {
      return "";
    }
    if (ARCHIVE.lastModified() < JAR.lastModified()) {
      isCreating = true;
      try {
        createArchive();
      } finally {
        isCreating = false;
      }
    }
    return JAVA_OPTIONS;
  }

  private static void createArchive() {
    try (TestCluster cluster = TestCluster.init(3)) {
      SeqgateNode node = cluster.listNodes().getFirst();
      node.withEnvironment(
          "SEQGATE_JAVA_OPTS",
          SeqgateNode.getJavaOptions() + COMMON_OPTIONS + " -XX:ArchiveClassesAtExit=" + ARCHIVE);
      cluster.start();
      node.execute(
          "CREATE SEQUENCE s; SELECT nextval('s', 'key'), next_nonce('n'); TABLE"
              + " seqgate.sequences");
      node.stop();
    }
  }
}
