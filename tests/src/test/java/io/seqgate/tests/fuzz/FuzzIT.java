package io.seqgate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Runs each fuzz target in its own JVM: on its seeds, on its regression inputs, and then on a fixed
 * number of generated inputs. {@code -Dfuzz.times=100} multiplies that number, and {@code
 * -Dfuzz.seed=7} changes the random seed.
 *
 * <p>A regression input is a file in the {@code fuzz} resource directory whose name starts with the
 * target's simple class name and a hyphen.
 */
@Timeout(value = 1, unit = TimeUnit.DAYS)
@Tag("slow")
class FuzzIT {
  private static final int RUN_MULTIPLIER = Integer.getInteger("fuzz.times", 1);
  private static final int SEED = Integer.getInteger("fuzz.seed", 1);

  private static final String TESTS_PACKAGE = getParentPackage(FuzzIT.class.getPackageName());
  private static final String ROOT_PACKAGE = getParentPackage(TESTS_PACKAGE);

  /** The files in the resource directory that targets read to generate their seeds. */
  private static final Set<String> SEED_FILES = Set.of("backup.jsonl", "seeds.sql");

  private static final List<Target> TARGETS =
      List.of(
          new Target(WireTarget.class, WireTarget::seeds, 1000),
          new Target(SqlTarget.class, SqlTarget::seeds, 1000),
          new Target(RecordsTarget.class, RecordsTarget::seeds, 50_000),
          new Target(DirectoryTarget.class, List::of, 500),
          new Target(BackupTarget.class, BackupTarget::createSeeds, 200));

  record Target(Class<?> targetClass, Callable<List<byte[]>> seeds, long runCount) {
    boolean ownsInput(Path file) {
      return file.getFileName().toString().startsWith(this + "-");
    }

    @Override
    public String toString() {
      return targetClass.getSimpleName();
    }
  }

  /** Otherwise renaming a target would silently disable its regression inputs. */
  @Test
  void everyRegressionInputBelongsToTarget() throws IOException {
    assertThat(listRegressionInputs())
        .isNotEmpty()
        .allMatch(
            file -> TARGETS.stream().anyMatch(target -> target.ownsInput(file)),
            "is named after one of " + TARGETS);
  }

  @ParameterizedTest
  @FieldSource("TARGETS")
  void fuzzTargetFindsNoFailure(Target target) throws Exception {
    List<byte[]> inputs = new ArrayList<>(target.seeds().call());
    for (Path file : listRegressionInputs()) {
      if (target.ownsInput(file)) {
        inputs.add(Files.readAllBytes(file));
      }
    }
    Path corpus = TempResources.createDirectory("corpus");
    for (int i = 0; i < inputs.size(); i++) {
      Files.write(corpus.resolve("seed-" + i), inputs.get(i));
    }
    Path findingsDirectory =
        Files.createDirectories(ProgramLocator.CHECKOUT.resolve("tests/target/fuzz"));
    ProcessResult result =
        Command.of(Path.of(System.getProperty("java.home"), "bin", "java"))
            .withArguments("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-ea")
            .withArguments(
                "-Dcheckout=" + ProgramLocator.CHECKOUT,
                "-Djava.io.tmpdir=" + TempResources.createDirectory("tmp"))
            .withArguments("-cp", System.getProperty("java.class.path"), Jazzer.class.getName())
            .withArguments(
                "--target_class=" + target.targetClass().getName(),
                "--instrumentation_includes=" + ROOT_PACKAGE + ".**")
            .withArguments(
                "--instrumentation_excludes=" + TESTS_PACKAGE + ".**",
                "--custom_hook_includes=" + ROOT_PACKAGE + ".**",
                "--keep_going=" + (RUN_MULTIPLIER > 1 ? 50 : 1))
            .withArguments(
                "--reproducer_path=" + corpus,
                "-artifact_prefix=" + findingsDirectory + "/" + target + "-")
            .withArguments(
                "-seed=" + SEED,
                "-runs=" + (inputs.size() + target.runCount() * RUN_MULTIPLIER),
                "-timeout=60",
                corpus)
            .withTimeout(Duration.ofMinutes(3L * RUN_MULTIPLIER))
            .run();
    Files.writeString(
        findingsDirectory.resolve("log-" + target), result.stdout() + result.stderr());
    // An error on one of the server's own threads appears only in its log.
    assertThat(result.assertSuccess().stderr().lines())
        .noneMatch(line -> line.matches("\\S+Z ERROR .*"));
    assertThat(result.stderr()).containsPattern("Done \\d+ runs");
    // If the filters matched no product class, the fuzzer would run without coverage guidance.
    assertThat(result.stderr())
        .containsPattern("Instrumented " + Pattern.quote(ROOT_PACKAGE) + "\\.\\S+ \\(took");
    result.stderr().lines().filter(line -> line.contains("DONE")).forEach(System.out::println);
  }

  private static List<Path> listRegressionInputs() throws IOException {
    try (Stream<Path> files = Files.list(ProgramLocator.getResource("fuzz"))) {
      return files.filter(file -> !SEED_FILES.contains(file.getFileName().toString())).toList();
    }
  }

  private static String getParentPackage(String packageName) {
    return packageName.substring(0, packageName.lastIndexOf('.'));
  }
}
