package io.seqgate.tests.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.seqgate.tests.differential.RecordingConnection.Protocol;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.ServerPair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("interop")
class DifferentialIT {
  /** {@code -Dseed=N -Drounds=1} replays one round. A larger {@code rounds} searches longer. */
  private static final long FIRST_SEED = Long.getLong("seed", 1);

  private static final int ROUND_COUNT = Integer.getInteger("rounds", 60);
  private static final int STATEMENTS_PER_ROUND = 80;

  /**
   * Lists the scripts in the test resources, and any in {@code shared/cases} next to the checkout.
   */
  static Stream<Arguments> listScripts() {
    return Stream.of(
            ProgramLocator.getResource("differential"),
            ProgramLocator.CHECKOUT.resolveSibling("shared/cases"))
        .filter(Files::isDirectory)
        .flatMap(directory -> Stream.of(directory.toFile().listFiles()))
        .filter(file -> file.getName().endsWith(".sql"))
        .sorted()
        .map(file -> Named.of(file.getName(), file.toPath()))
        .flatMap(
            script -> Stream.of(Protocol.values()).map(protocol -> arguments(script, protocol)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("listScripts")
  void scriptResponsesMatchPostgresql(Path script, Protocol protocol) throws IOException {
    List<String> statements = splitStatements(Files.readString(script));
    assertThat(statements).isNotEmpty();
    List<String> differences = new ArrayList<>();
    try (ResponseComparator comparator =
        new ResponseComparator(ServerPair.withBlockSizeOne(), protocol)) {
      statements.forEach(
          statement -> comparator.findDifference(statement).ifPresent(differences::add));
    }
    if (!differences.isEmpty()) {
      fail("%s, %s protocol:%s", script.getFileName(), protocol, String.join("", differences));
    }
  }

  @Test
  void randomStatementsAtBlockSizeOneMatchPostgresql() {
    compareRandomStatements(ServerPair.withBlockSizeOne());
  }

  @Test
  void randomStatementsWithBlocksMatchPostgresql() {
    compareRandomStatements(ServerPair.withDefaultBlockSize());
  }

  @Test
  void comparatorReportsDifferentResponses() {
    try (ResponseComparator comparator =
        new ResponseComparator(ServerPair.withBlockSizeOne(), Protocol.SIMPLE)) {
      assertThat(comparator.findDifference("SELECT 1")).isEmpty();
      assertThat(comparator.findDifference("CREATE SEQUENCE s BLOCK SIZE 5").orElseThrow())
          .contains("error 42601", "tag CREATE SEQUENCE");
    }
  }

  private static void compareRandomStatements(ServerPair servers) {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + ROUND_COUNT; seed++) {
      StatementGenerator generator = new StatementGenerator(seed);
      Protocol protocol = seed % 2 == 0 ? Protocol.SIMPLE : Protocol.EXTENDED;
      List<String> history = new ArrayList<>();
      try (ResponseComparator comparator = new ResponseComparator(servers, protocol)) {
        while (history.size() < STATEMENTS_PER_ROUND) {
          String statement = generator.nextStatement(comparator.getTransactionState());
          Optional<String> difference = comparator.findDifference(statement);
          if (difference.isPresent()) {
            fail("seed %d, after%n%s;%s", seed, String.join(";\n", history), difference.get());
          }
          history.add(statement);
        }
      }
    }
  }

  /**
   * Splits a script at each semicolon that ends a line, so one line can hold a multi-statement
   * query.
   */
  private static List<String> splitStatements(String script) {
    String code = script.replaceAll("(?m)^--.*$", "");
    return Stream.of(code.split("(?m);[ \\t]*(--.*)?$", -1))
        .map(String::strip)
        .filter(statement -> !statement.isEmpty())
        .toList();
  }
}
