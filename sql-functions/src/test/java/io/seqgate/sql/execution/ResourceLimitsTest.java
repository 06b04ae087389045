package io.seqgate.sql.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.sql.analyzer.FakeQueryContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.StatementParser;
import io.seqgate.sql.spi.Cursor;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that no query can exhaust the heap or the stack, or monopolize a thread. */
class ResourceLimitsTest {
  private static final String INFINITE_SERIES = "generate_series(1, 9223372036854775807) i";

  /** Each row is charged as a megabyte or more, but all rows share one string. */
  private static final String LARGE_ROWS =
      "select i, s from (select array[repeat('x', 1000000)] s) f, lateral (select i from "
          + INFINITE_SERIES
          + " where s is not null) t";

  private final FakeQueryContext context = new FakeQueryContext();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select * from (%s) t order by 1",
        "select distinct * from (%s) t offset 9223372036854775807",
        "select count(*) from (%s) t group by i, s",
        "select row_number() over () from (%s) t",
        "select (1, array['a']) in (%s)",
        "select 1, array['a'] except %s",
        "with t as (%s) select count(*) from t",
        "select from generate_series(1, 2) left join (%s) t on true"
      })
  void bufferingTooManyRowsFailsAndReleasesMemory(String sql) {
    assertThat(context.queryErrorState(sql.formatted(LARGE_ROWS)))
        .isEqualTo(SqlState.OUT_OF_MEMORY);
    assertThat(context.queryRows("select * from (" + LARGE_ROWS + " limit 10) t order by 1"))
        .hasSize(10);
    assertThat(context.trackedBytes).hasValue(0);
  }

  @Test
  void rescanReleasesMemoryOfPreviousRun() {
    String sorted =
        "select count(*) from (select array[s] from generate_series(1, 20) order by 1) t";
    assertThat(
            context.queryFirstColumn(
                "select sum((%s where i > 0))::int from repeat('x', 100000) s,".formatted(sorted)
                    + " generate_series(1, 200) i"))
        .containsExactly(4000L);
  }

  @Test
  void oversizedRowFails() {
    for (String sql :
        List.of(
            "select 1" + ", length(repeat('x', 4000000))".repeat(20),
            "select s" + ", s".repeat(20) + " from repeat('x', 4000000) s",
            "select 1" + ", (select repeat('x', 4000000)) is null".repeat(20))) {
      assertThat(context.queryErrorState(sql)).isEqualTo(SqlState.PROGRAM_LIMIT_EXCEEDED);
    }
    assertThat(context.queryErrorState("select 1" + ", 1".repeat(1664)))
        .isEqualTo(SqlState.TOO_MANY_COLUMNS);
    assertThat(
            context.queryErrorState(
                "with recursive t(r) as (select row() union all select row(r) from t) table t"))
        .isEqualTo(SqlState.STATEMENT_TOO_COMPLEX);
  }

  @ParameterizedTest
  @ValueSource(strings = {"select i from %s where i < 0", "select count(*) from %s"})
  void infiniteQueryWaitsAndIsCancelable(String sql) {
    context.onWait = () -> context.cancelled = true;
    assertThat(context.queryErrorState(sql.formatted(INFINITE_SERIES)))
        .isEqualTo(SqlState.QUERY_CANCELED);
  }

  @Test
  void infiniteInlinePlanContinuesOnWorker() {
    try (Cursor cursor = context.openCursor("select i from " + INFINITE_SERIES)) {
      long rowCount = 0;
      while (cursor.next(Long.MAX_VALUE) == Cursor.Step.ROW) {
        rowCount++;
      }

      assertThat(context.fetchRows(cursor, 1)).containsExactly(List.of(rowCount + 1));
    }
  }

  @Test
  void closeStopsRunningWorker() {
    Cursor cursor = context.openCursor("select count(*) from " + INFINITE_SERIES);
    assertThat(cursor.next(1)).isEqualTo(Cursor.Step.WAIT);
    cursor.close();
    assertThat(cursor.getPendingFuture().handle((_, failure) -> failure).join())
        .hasCauseInstanceOf(SqlException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "'select ', '(', 1, ')'",
    "'select ', 'abs(', 'length(now()::text)', ')'",
    "'select ', '(', 'now() is null', ' between true and true)'",
    "'select ', 'case when true then ', 1, ' end'",
    "'select ', '(select ', 1, ')'",
    "'select ', 'true in (select ', true, ')'",
    "'', 'select * from (', 'select 1', ' order by 1) t'",
    "'', 'with t as (', 'select 1', ') table t'",
    "'', '', 'select 1', ' union select 1'",
    "'select from ', '', '(select 1)', ', (select 1)'",
    "'select from ', '', '(select 1)', ' full join (select 1) on true'"
  })
  void deepestParsableStatementRunsOnSmallStack(
      String statementStart, String repeatedPrefix, String innermost, String repeatedSuffix)
      throws Exception {
    int depth = 300;
    while (!canParse(
        statementStart + repeatedPrefix.repeat(depth) + innermost + repeatedSuffix.repeat(depth))) {
      depth -= 5;
    }
    assertThat(depth).isGreaterThan(35);
    String sql =
        statementStart + repeatedPrefix.repeat(depth) + innermost + repeatedSuffix.repeat(depth);
    FutureTask<List<List<Object>>> task = new FutureTask<>(() -> context.queryRows(sql));
    // Server threads have 1 MB. The deepest statement needs 576 KB with the frames of the C1
    // compiler.
    new Thread(null, task, "small stack", 768 << 10).start();
    assertThat(task.get()).hasSize(1);
  }

  private static boolean canParse(String sql) {
    try {
      return StatementParser.parseStatements(sql, () -> {}).size() == 1;
    } catch (SqlException e) {
      assertThat(e.getSqlState()).isEqualTo(SqlState.STATEMENT_TOO_COMPLEX);
      return false;
    }
  }
}
