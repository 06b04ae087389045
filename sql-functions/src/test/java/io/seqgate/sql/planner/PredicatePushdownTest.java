package io.seqgate.sql.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.sql.analyzer.FakeQueryContext;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Relation.Attribute;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the predicates that scanners receive. These scanners ignore them, so the engine must also
 * filter the rows.
 */
class PredicatePushdownTest {
  private final FakeQueryContext context = new FakeQueryContext();
  private final List<String> scans = new ArrayList<>();

  PredicatePushdownTest() {
    defineRelation(
        "big", 1_000_000, Map.of("id", 1L, "name", 1L), scan -> recordScan("big", scan, 20));
    defineRelation("small", 100, Map.of(), scan -> recordScan("small", scan, 2));
    defineRelation("empty", 0, Map.of(), scan -> recordScan("empty", scan, 0));
  }

  private void defineRelation(
      String name,
      long rowCount,
      Map<String, Long> rowsPerLookup,
      Function<ScanRequest, Iterator<Long>> scanner) {
    List<Attribute<Long>> columns =
        List.of(
            new Attribute<>("id", Type.OID, (id, _) -> id),
            new Attribute<>("name", Type.NAME, (id, _) -> "n" + id),
            new Attribute<>("size", Type.INT4, (id, _) -> id));
    context.relations.put(
        name, new Relation<>("s", name, columns, rowCount, rowsPerLookup, scanner));
  }

  private Iterator<Long> recordScan(String relation, ScanRequest scan, int rowCount) {
    StringJoiner description = new StringJoiner(" ", relation + "(", ")");
    for (String column : List.of("id", "name")) {
      if (scan.getAllowedValues(column) != null) {
        description.add(column + "=" + scan.getAllowedValues(column));
      } else if (!scan.getPrefix(column).isEmpty()) {
        description.add(column + "^" + scan.getPrefix(column));
      }
    }
    scans.add(description.toString());
    return LongStream.rangeClosed(1, rowCount).iterator();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      quoteCharacter = '`',
      textBlock =
          """
          big where id = '7' ==> 1 from big(id=[7])
          big where 'n7'::varchar = name ==> 1 from big(name=[n7])
          big where id = null ==> 0 from big(id=[])
          big where id in (1, 2, null) and id = any ('{2,3}') ==> 1 from big(id=[2])
          big where false or (name::text in ('n1', 'x') and size > 0) ==> 1 from big(name=[n1, x])
          big where name like 'n1%' ==> 11 from big(name^n1)
          big where name operator(pg_catalog.~) '^(n1)$' collate pg_catalog.default ==> 1 from big(name=[n1])
          big where id = (select 3) ==> 1 from big(id=[3])
          big where id = 1 or size = 2 ==> 2 from big()
          big where (size > 0 and id = 1) or id = 2 ==> 2 from big(id=[1, 2])
          big where name = 'n2' or name like 'n1%' ==> 12 from big()
          small s, big b where b.id = 1 or (s.size > 2 and b.id = 1 / (s.size / 3)) ==> 2 from small() big()
          big where id not in (1, 2) ==> 18 from big()
          big where id = size ==> 20 from big()
          big b join small s on b.id = s.id ==> 2 from small() big(id=[1]) big(id=[2])
          big b left join small s using (id) where s.size = 2 ==> 1 from small() big(id=[2])
          small s left join big b on b.name = s.name and b.size > 1 ==> 2 from small() big(name=[n1]) big(name=[n2])
          big b left join small s on b.id = s.id ==> 20 from big() small()
          small s, big b where b.size = s.size ==> 2 from small() big()
          big b join small s using (id) join empty e on e.name = b.name ==> 0 from empty()
          small s where exists (select from big where id = s.id) ==> 2 from small() big(id=[1]) big(id=[2])
          big b where exists (select from small where id = b.id) ==> 2 from big() small()
          """)
  void scanReceivesPushedDownPredicates(String fromClause, String expected) {
    Object count = context.queryFirstColumn("select count(*) from " + fromClause).get(0);
    assertThat(count + " from " + String.join(" ", scans)).isEqualTo(expected);
  }

  @Test
  void scanReportsReferencedColumns() {
    defineRelation(
        "t",
        1,
        Map.of(),
        scan ->
            List.of(
                    scan.isColumnReferenced("name") ? 1L : 0L,
                    scan.isColumnReferenced("size") ? 1L : 0L)
                .iterator());
    assertThat(context.queryFirstColumn("select id from t where name <> ''"))
        .containsExactly(1L, 0L);
  }

  @Test
  void starExcludesSystemColumns() {
    context.oids.put("s.small", 77L);
    assertThat(context.queryRows("select tableoid, * from small where tableoid = 77 limit 1"))
        .containsExactly(List.of(77L, 1L, "n1", 1L));
    assertThat(context.queryFirstColumn("select s.small.size from small natural join big"))
        .containsExactly(1L, 2L);
  }

  @Test
  void planIsStaleAfterRelationChanges() {
    Plan plan = context.compileQuery("select * from small");
    assertThat(plan.isCurrent(context)).isTrue();
    context.relations.put("small", context.relations.get("big"));
    assertThat(plan.isCurrent(context)).isFalse();
    context.relations.remove("small");
    assertThat(plan.isCurrent(context)).isFalse();
  }

  @Test
  void closeCursorClosesUnfinishedScan() {
    class InfiniteIterator implements Iterator<Long>, AutoCloseable {
      @Override
      public boolean hasNext() {
        return true;
      }

      @Override
      public Long next() {
        return 1L;
      }

      @Override
      public void close() {
        scans.add("closed");
      }
    }
    defineRelation("endless", 1, Map.of(), _ -> new InfiniteIterator());
    try (Cursor cursor = context.openCursor("select id from endless")) {
      assertThat(context.fetchRows(cursor, 5000)).hasSize(5000);
      assertThat(scans).isEmpty();
    }
    assertThat(scans).containsExactly("closed");
  }
}
