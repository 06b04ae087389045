package io.seqgate.sql.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.sql.analyzer.FakeQueryContext;
import io.seqgate.sql.execution.QueryPlan;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.type.Type;
import java.lang.reflect.RecordComponent;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the operator tree of a plan, and the choice between inline and worker execution. */
class PlanShapeTest {
  private final FakeQueryContext context = new FakeQueryContext();

  PlanShapeTest() {
    context.defineNonBlocking("allocate(text) int8 volatile", _ -> 1L);
    context.defineNonBlocking(
        "allocate_range() record(low int8, high int8) volatile", _ -> new Object[] {1L, 2L});
    context.defineScalar("block() int8 volatile", _ -> 1L);
    List<Relation.Attribute<Long>> columns =
        List.of(new Relation.Attribute<>("id", Type.INT8, (id, _) -> id));
    context.relations.put(
        "t", new Relation<>("s", "t", columns, 10, Map.of(), _ -> Collections.emptyIterator()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      quoteCharacter = '`',
      textBlock =
          """
          select 1 where false ==> Project(Filter(SingleRow))
          select distinct id from t order by 1 limit 2 ==> Limit(Distinct(Sort(Project(RelationScan))))
          select allocate('a') from t order by id ==> Project(RestoreSlots(SubqueryScan(Sort(Project(RelationScan)))))
          select from t a left join t b using (id) ==> Project(NestedLoopJoin(RelationScan, NullExtension(Filter(HashLookup(RelationScan)))))
          select rank() over (), count(*) from t ==> Project(Window(HashAggregate(RelationScan)))
          select unnest(array[1]) ==> Project(NestedLoopJoin(SingleRow, FunctionScan))
          values (1), (2) except all select 1 ==> IntersectOrExcept(Concat(Project(SingleRow), Project(SingleRow)), Project(SingleRow))
          with w as (select 1) select from w ==> With(Project(SingleRow), Project(SubqueryScan(SpoolScan)))
          """)
  void compileQueryReturnsTreeOfOperatorRecords(String sql, String expectedTree)
      throws ReflectiveOperationException {
    assertThat(formatOperator(((QueryPlan) context.compileQuery(sql)).root()))
        .isEqualTo(expectedTree);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      quoteCharacter = '`',
      textBlock =
          """
          select allocate('a'), allocate($1) ==> true
          select 'INV-' || lpad(allocate('s' || $1)::text, 12, '0'), allocate('a') % 97 ==> true
          select * from allocate('a') ==> true
          select (allocate_range()).* ==> true
          select allocate('a') from generate_series(1, 1000) ==> true
          select case when $1 then 1 end, allocate(coalesce($2, 'a')) ==> true
          select case when $1 then allocate('a') end ==> false
          select * from generate_series(1, allocate('a')) ==> false
          select allocate('a') + block() ==> false
          select * from block() ==> false
          select (select 1) ==> false
          select from generate_series(1, 1000) i where i < 0 ==> false
          select id from t ==> false
          """)
  void compileQueryChoosesInlineOnlyIfCallsAreKnownInAdvance(String sql, boolean expectedInline) {
    assertThat(((QueryPlan) context.compileQuery(sql)).inlineProgram() != null)
        .isEqualTo(expectedInline);
  }

  private static String formatOperator(Object operator) throws ReflectiveOperationException {
    StringJoiner inputs = new StringJoiner(", ", "(", ")").setEmptyValue("");
    for (RecordComponent component : operator.getClass().getRecordComponents()) {
      Object value = component.getAccessor().invoke(operator);
      for (Object element : value instanceof List<?> list ? list : Collections.singleton(value)) {
        if (element instanceof RowSource || element instanceof SlotSource) {
          inputs.add(formatOperator(element));
        }
      }
    }
    return operator.getClass().getSimpleName() + inputs;
  }
}
