package io.seqgate.tests.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Locates the checkout and external programs. If a program is missing, the error names the
 * environment variable to set.
 */
public final class ProgramLocator {
  /** The root of the checkout. Maven runs tests in the directory of the {@code tests} module. */
  public static final Path CHECKOUT =
      Path.of(System.getProperty("checkout", "..")).toAbsolutePath().normalize();

  private ProgramLocator() {}

  /** Returns the path of a test resource file or directory. */
  public static Path getResource(String name) {
    return CHECKOUT.resolve("tests/src/test/resources").resolve(name);
  }

  /**
   * Returns the path in the environment variable {@code variable} if it is set, and otherwise
   * searches PATH for {@code name}.
   */
  public static Path findProgram(String name, String variable) {
    return readPathVariable(variable)
        .or(() ->
            listPathDirectories()
                .map(directory -> directory.resolve(name))
                .filter(Files::isExecutable)
                .findFirst())
        .orElseThrow(() -> newNotFoundError(name, variable));
  }

  /**
   * Returns the Python that has the drivers and ORMs under test: {@code $PYTHON}, or the one on
   * PATH.
   */
  public static Path findPython() {
    return findProgram("python3", "PYTHON");
  }

  /**
   * Returns the bin directory of a PostgreSQL major version: a variable such as {@code $PG18_BIN},
   * a directory on PATH, or Debian's location.
   */
  public static Path findPostgresBinDirectory(int majorVersion) {
    String variable = "PG" + majorVersion + "_BIN";
    Stream<Path> directories =
        Stream.concat(
            listPathDirectories(),
            Stream.of(Path.of("/usr/lib/postgresql/" + majorVersion + "/bin")));
    return readPathVariable(variable)
        .or(() ->
            directories.filter(directory -> containsPostgres(directory, majorVersion)).findFirst())
        .orElseThrow(
            () -> newNotFoundError("PostgreSQL " + majorVersion + "'s bin directory", variable));
  }

  private static boolean containsPostgres(Path directory, int majorVersion) {
    Path server = directory.resolve("postgres");
    return Files.isExecutable(server)
        && Files.isExecutable(directory.resolve("psql"))
        && Command.of(server, "--version")
            .runAndGetOutput()
            .contains("(PostgreSQL) " + majorVersion + ".");
  }

  private static Optional<Path> readPathVariable(String variable) {
    return Optional.ofNullable(System.getenv(variable)).map(Path::of);
  }

  private static Stream<Path> listPathDirectories() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of);
  }

  private static IllegalStateException newNotFoundError(String description, String variable) {
    return new IllegalStateException(
        description + " was not found: put it on PATH, or set " + variable);
  }
}
