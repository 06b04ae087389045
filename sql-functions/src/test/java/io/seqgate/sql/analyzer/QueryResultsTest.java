package io.seqgate.sql.analyzer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Plan;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the queries in resource files. Each is followed by its expected columns and rows, or by its
 * SQLSTATE.
 */
class QueryResultsTest {
  private final FakeQueryContext context = new FakeQueryContext();

  static List<Arguments> loadCases() throws IOException {
    List<Arguments> cases = new ArrayList<>();
    for (String file : List.of("expressions.txt", "from.txt", "results.txt")) {
      try (InputStream input =
          QueryResultsTest.class.getResourceAsStream("/io/seqgate/sql/analyzer/" + file)) {
        List<String> lines =
            new String(input.readAllBytes(), UTF_8)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
        for (int i = 0; i < lines.size(); i += 2) {
          cases.add(Arguments.of(lines.get(i), lines.get(i + 1).strip()));
        }
      }
    }
    return cases;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("loadCases")
  void executeQueryMatchesPostgresResult(String sql, String expected) {
    assertThat(executeQuery(sql)).as(sql).isEqualTo(expected);
  }

  private String executeQuery(String sql) {
    try {
      Plan plan = QueryCompiler.compileQuery(FakeQueryContext.parseQuery(sql), context);
      List<Column> columns = plan.columns();
      StringJoiner result = new StringJoiner(" ");
      result.add(
          columns.stream()
              .map(column -> column.name() + " " + column.type().getName())
              .collect(joining(", ", "(", ")")));
      try (Cursor cursor = plan.prepare(context).open(new Object[0])) {
        context
            .fetchRows(cursor, Long.MAX_VALUE)
            .forEach(row -> result.add(formatRow(row, columns)));
      }
      return result.toString();
    } catch (SqlException e) {
      return "error " + e.getSqlState().getCode();
    }
  }

  private String formatRow(List<Object> row, List<Column> columns) {
    assertThat(row).hasSameSizeAs(columns);
    StringJoiner values = new StringJoiner(" | ", "[", "]");
    for (int i = 0; i < row.size(); i++) {
      Object value = row.get(i);
      values.add(value == null ? "NULL" : columns.get(i).type().formatText(value, context));
    }
    return values.toString().replace("\t", "\\t");
  }
}
