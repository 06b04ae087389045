package io.seqgate.tests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs servers that refuse to run as root. If the tests run as root, such a server runs as {@code
 * nobody}.
 */
public final class UnprivilegedUser {
  private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));
  private static final String USER = "nobody";

  private UnprivilegedUser() {}

  public static Command newCommand(Object... arguments) {
    List<String> wrapper =
        List.of("setpriv", "--reuid", USER, "--regid", "65534", "--clear-groups");
    return Command.of(arguments).withWrapper(IS_ROOT ? wrapper : List.of());
  }

  /** Creates a directory that the unprivileged user owns. */
  public static Path createDirectory(String purpose) {
    return changeOwner(TempResources.createDirectory(purpose));
  }

  /** Makes the unprivileged user the owner of {@code path}. */
  public static Path changeOwner(Path path) {
    try {
      var users = path.getFileSystem().getUserPrincipalLookupService();
      return IS_ROOT ? Files.setOwner(path, users.lookupPrincipalByName(USER)) : path;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
