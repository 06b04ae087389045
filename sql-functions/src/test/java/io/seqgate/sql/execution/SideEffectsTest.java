package io.seqgate.sql.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.sql.analyzer.FakeQueryContext;
import io.seqgate.sql.analyzer.QueryCompiler;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests how often a volatile call is evaluated, how it waits, and what it is told about later
 * calls.
 */
class SideEffectsTest {
  private final FakeQueryContext context = new FakeQueryContext();
  private final Queue<Runnable> pendingCompletions = new ConcurrentLinkedQueue<>();
  private long allocatedCount;

  SideEffectsTest() {
    context.defineNonBlocking("allocate() int8 volatile", _ -> ++allocatedCount);
    context.defineScalar("allocated() int8 stable", _ -> allocatedCount);
    context.defineNonBlocking("allocate_async() int8 volatile", _ -> deferUntil(allocateAsync()));
    context.defineScalar(
        "await_twice() int8 volatile",
        _ -> 100 * context.await(allocateAsync()) + context.await(allocateAsync()));
    context.defineScalar(
        "pair() record(a int8, b int8) volatile",
        _ -> new Object[] {++allocatedCount, allocatedCount});
    context.defineNonBlocking(
        "certain_calls(int4) int8 volatile", RoutineCall::getGuaranteedCallCount);
    context.defineNonBlocking("is_sole_effect() bool volatile", RoutineCall::isSoleEffect);
    context.onWait =
        () -> {
          Runnable completion = pendingCompletions.poll();
          if (completion != null) {
            completion.run();
          }
        };
  }

  private Deferred deferUntil(CompletableFuture<Long> future) {
    return new Deferred(future, () -> context.await(future));
  }

  private CompletableFuture<Long> allocateAsync() {
    long value = ++allocatedCount;
    CompletableFuture<Long> future = new CompletableFuture<>();
    pendingCompletions.add(() -> future.complete(value));
    return future;
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      quoteCharacter = '`',
      textBlock =
          """
          select allocate() from generate_series(1, 1000000000) limit 2 ==> [[1], [2]] after 2
          select allocate() from generate_series(1, 5) limit 1 offset 2 ==> [[3]] after 3
          select allocate() limit 0 ==> [] after 0
          select allocate() where false ==> [] after 0
          select i, allocate() from generate_series(1, 9) i order by -i limit 2 ==> [[9, 1], [8, 2]] after 2
          select allocate() from generate_series(1, 3) order by 1 desc limit 1 ==> [[3]] after 3
          select allocate() from generate_series(1, 2) group by 1 ==> [[1], [2]] after 2
          select allocate() between 1 and 2, allocate() in (0, 3), allocate() in (0, 1.5) ==> [[true, true, false]] after 4
          select exists (select allocate()) ==> [[true]] after 0
          select (allocate(), allocate()) < (5, 5) ==> [[true]] after 1
          select -allocate() from generate_series(1, 2) order by allocate() desc ==> [[-2], [-1]] after 2
          select * from (select i, allocate() from generate_series(1, 9) i) t where i = 3 ==> [[3, 1]] after 1
          select case allocate() when 0 then 0 when 1 then 1 else allocate() end ==> [[1]] after 1
          select coalesce(allocate(), allocate()), nullif(allocate(), 0) ==> [[1, 2]] after 2
          select (select allocate()) from generate_series(1, 2) ==> [[1], [1]] after 1
          select (select allocate() where i > 0) from generate_series(1, 2) i ==> [[1], [2]] after 2
          select * from generate_series(1, 2), allocate() ==> [[1, 1], [2, 1]] after 1
          select * from allocate() a full join allocate() b on a = b ==> [[1, null], [null, 2]] after 2
          with t as (select allocate()) select * from t a, t b ==> [[1, 1]] after 1
          with t as (select allocate() from generate_series(1, 9)) select * from t limit 1 ==> [[1]] after 1
          select n, n from (select allocate() n) t ==> [[1, 1]] after 1
          select (pair()).* ==> [[1, 1]] after 1
          """)
  void volatileCallRunsAsOftenAsInPostgresql(String sql, String expected) {
    assertThat(context.queryRows(sql) + " after " + allocatedCount).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select allocated(), allocate(), allocate_async(), allocate(), allocate_async() +"
            + " allocate_async() from generate_series(1, 3)",
        "select i, allocate_async() from generate_series(allocate_async(), allocate() +"
            + " allocate_async()) i where allocate_async() % 3 <> 0",
        "select allocate_async() from generate_series(1, 9) limit allocate_async() + allocate()"
            + " offset allocate_async()",
        "select generate_series(allocate(), allocate_async()), allocate_async() from"
            + " generate_series(1, 2)",
        "select * from allocate_async() a, generate_series(a, allocate_async()) b",
        "select case allocate_async() when 1 then allocate_async() end, allocate_async() between"
            + " allocate() and allocate_async()",
        "select allocate_async() = any (array[allocate_async(), allocate()]) union all select"
            + " allocate_async() > 0",
        "select 'n' || allocate_async()::text, allocated() - allocate_async() * 10, allocate(),"
            + " allocated()",
        "select n, allocate_async()::oid, allocated() from allocate_async() n",
        "select * from abs(allocate() - allocate_async() * allocate_async())",
        "select n, allocate_async() from (values (allocate_async()), (allocate() +"
            + " allocate_async())) t(n)"
      })
  void deferredCallsMatchImmediateCalls(String sql) {
    List<List<Object>> deferredRows = context.queryRows(sql);
    long deferredAllocatedCount = allocatedCount;
    assertThat(context.waitCount).isPositive();

    allocatedCount = 0;
    assertThat(context.queryRows(sql.replace("allocate_async", "allocate")))
        .isEqualTo(deferredRows);
    assertThat(allocatedCount).isEqualTo(deferredAllocatedCount);
  }

  @Test
  void nestedRepetitionOfVolatileOperandIsLimited() {
    String sql =
        "select " + "(".repeat(30) + "allocate() > 0" + ") between false and true".repeat(30);
    assertThat(context.queryErrorState(sql)).isEqualTo(SqlState.STATEMENT_TOO_COMPLEX);
    assertThat(allocatedCount).isZero();
    assertThat(context.queryFirstColumn(sql.replace("allocate", "allocated")))
        .containsExactly(true);
  }

  @Test
  void blockingBodyAwaitsSeveralFutures() {
    assertThat(context.queryFirstColumn("select await_twice() from generate_series(1, 2)"))
        .containsExactly(102L, 304L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " where true"})
  void deferredCallRunsBodyAndContinuationOnce(String clause) {
    List<String> events = new ArrayList<>();
    context.defineNonBlocking(
        "traced(int4) int8 volatile",
        call -> {
          long argument = call.getLong(0);
          events.add("start " + argument);
          CompletableFuture<Long> future = allocateAsync();
          return new Deferred(
              future,
              () -> {
                events.add("finish " + argument);
                return context.await(future);
              });
        });
    assertThat(
            context.queryRows("select traced(i), traced(-i) from generate_series(1, 2) i" + clause))
        .containsExactly(List.of(1L, 2L), List.of(3L, 4L));
    assertThat(events)
        .containsExactly(
            "start 1",
            "finish 1",
            "start -1",
            "finish -1",
            "start 2",
            "finish 2",
            "start -2",
            "finish -2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"select rejected()", "select (select rejected())"})
  void failedFutureFailsQuery(String sql) {
    SqlException error = new SqlException(SqlState.LOCK_NOT_AVAILABLE, "rejected");
    context.defineNonBlocking(
        "rejected() int8 volatile", _ -> deferUntil(CompletableFuture.failedFuture(error)));
    assertThat(context.queryErrorState(sql)).isEqualTo(SqlState.LOCK_NOT_AVAILABLE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " order by i"})
  void fetchComputesOnlyRequestedRows(String orderBy) {
    try (Cursor cursor =
        context.openCursor("select allocate() from generate_series(1, 9) i" + orderBy)) {
      assertThat(allocatedCount).isZero();
      assertThat(context.fetchRows(cursor, 2)).hasSize(2);
      assertThat(allocatedCount).isEqualTo(2);
      assertThat(context.fetchRows(cursor, 1)).containsExactly(List.of(3L));
      assertThat(allocatedCount).isEqualTo(3);
    }
  }

  @Test
  void failingConstantFailsBeforeAnyAllocation() {
    assertThat(context.queryErrorState("select allocate(), 1 / 0"))
        .isEqualTo(SqlState.DIVISION_BY_ZERO);
    assertThat(allocatedCount).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      textBlock =
          """
          select certain_calls(0) ==> 1
          select certain_calls(0), i from generate_series(1, 3) i ==> 3 2 1
          select certain_calls(0)::text from generate_series(1, 9) limit 2 ==> 2 1
          select certain_calls(0) from generate_series(1, 100) ==> 4 3 2 1
          select certain_calls(i) from generate_series(1, 2) i ==> 1 1
          select certain_calls(allocate()::int) from generate_series(1, 2) ==> 1 1
          select certain_calls(0)::int from generate_series(1, 2) ==> 1 1
          select certain_calls(0), 1 / i from generate_series(1, 2) i ==> 1 1
          select certain_calls(0), allocate() from generate_series(1, 2) ==> 1 1
          select certain_calls(0) from generate_series(1, 2) i where i > 0 ==> 1 1
          select case when i > 0 then certain_calls(0) end from generate_series(1, 2) i ==> 1 1
          select certain_calls((select generate_series(1, 9) limit 1)) from generate_series(1, 2) ==> 1 1
          select * from (select certain_calls(0) from generate_series(1, 9)) t limit 2 ==> 1 1
          """)
  void certainCallCountExcludesConditionalCalls(String sql, String expected) {
    try (Cursor cursor = context.openCursor(sql)) {
      assertThat(
              context.fetchRows(cursor, 4).stream()
                  .map(row -> row.get(0).toString())
                  .collect(Collectors.joining(" ")))
          .isEqualTo(expected);
    }
  }

  @Test
  void executeArgumentIsNeverSoleEffect() {
    Query.Select select =
        (Query.Select) FakeQueryContext.parseQuery("select is_sole_effect()").body();
    Plan plan =
        QueryCompiler.compileArguments(
            List.of(select.targets().getFirst().value()), List.of(Type.BOOL), context);
    try (Cursor cursor = plan.prepare(context).open(new Object[0])) {
      assertThat(context.fetchRows(cursor, 1)).containsExactly(List.of(false));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      textBlock =
          """
          select is_sole_effect() ==> true
          select is_sole_effect() as a, 1 ==> true
          select * from is_sole_effect() ==> true
          select is_sole_effect(), allocate() ==> false
          select is_sole_effect(), 1 / allocated() ==> false
          select is_sole_effect() and true and allocated() > 0 ==> false
          select a, 1 / allocated() from is_sole_effect() a ==> false
          select is_sole_effect() from generate_series(1, 2) ==> false
          select is_sole_effect() union all select true ==> false
          """)
  void isSoleEffectIsTrueOnlyIfNothingElseCanFail(String sql, boolean expected) {
    allocatedCount = 1;
    assertThat(context.queryFirstColumn(sql).get(0)).isEqualTo(expected);
  }
}
