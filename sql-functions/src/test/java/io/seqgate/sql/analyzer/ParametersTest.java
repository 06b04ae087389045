package io.seqgate.sql.analyzer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.PreparedQuery;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.Routine.Parameter;
import io.seqgate.sql.type.Type;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests parameters, named arguments, and literals that name objects. */
class ParametersTest {
  private final FakeQueryContext context = new FakeQueryContext();

  ParametersTest() {
    context.defineScalar("id(regclass) int8 volatile", call -> call.getLong(0));
    context.oids.put("orders", 1L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      textBlock =
          """
          select $1 ==> [text]
          select id($1) from generate_series(1, $2) ==> [regclass, integer]
          select $2::int2, $1 + 1.5, $2 ==> [numeric, smallint]
          select $1 = $2, $3 || $1 ==> [text, text, text]
          select 1::int8 = any ($1), 1 in ($2, $3) ==> [bigint[], integer, integer]
          select 1 where $1 limit $2 ==> [boolean, bigint]
          select $1 union select 1 ==> [integer]
          select coalesce($1, 1), $2 between 1 and 2 ==> [integer, integer]
          select $2 ==> 42P18
          select $1, $1::int ==> 42P08
          select $0 ==> 42P02
          """)
  void compileQueryInfersParameterTypes(String sql, String expected) {
    String outcome;
    try {
      outcome = context.compileQuery(sql).parameterTypes().toString();
    } catch (SqlException e) {
      outcome = e.getSqlState().getCode();
    }
    assertThat(outcome).isEqualTo(expected);
  }

  @Test
  void voidParameterIsNotPassedAsArgument() {
    Plan plan = context.compileQuery("select * from id($1, $2) as result", Type.VOID, Type.VARCHAR);
    assertThat(plan.parameterTypes()).containsExactly(Type.VOID, Type.VARCHAR);
    assertThat(plan.columns()).containsExactly(new Column("result", Type.INT8));
    assertThat(queryFirstValue(plan.prepare(context), null, "orders")).isEqualTo(1L);
  }

  @Test
  void callAcceptsNamedAndOmittedArguments() {
    List<Parameter> parameters =
        List.of(
            Parameter.of("a", Type.TEXT),
            Parameter.optional("b", Type.INT8, 2L),
            Parameter.optional("c", Type.INT8, null));
    Routine.Scalar body = call -> call.getString(0) + call.getNullable(1) + call.getNullable(2);
    Routine.Volatility stable = Routine.Volatility.STABLE;
    context.routines.add(
        new Routine("s", "f", parameters, false, Type.TEXT, List.of(), stable, false, body));

    assertThat(context.queryRows("select f('x'), f('x', c => $1), f(b := 7, a => 'y')", 3L))
        .containsExactly(List.of("x2null", "x23", "y7null"));
    assertThat(context.queryErrorState("select f(b => 1)").getCode()).isEqualTo("42883");
    assertThat(context.queryErrorState("select f('x', a => 'y')").getCode()).isEqualTo("42883");
  }

  @Test
  void literalNameIsResolvedOncePerNamesVersion() {
    PreparedQuery query = context.compileQuery("select id('orders')").prepare(context);
    assertThat(List.of(queryFirstValue(query), queryFirstValue(query))).containsExactly(1L, 1L);
    assertThat(context.nameLookupCount).isEqualTo(1);

    context.oids.remove("orders");
    context.namesVersion++;
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> queryFirstValue(query))
          .isInstanceOfSatisfying(
              SqlException.class, e -> assertThat(e.getPosition()).isEqualTo(11));
    }
    context.oids.put("orders", 2L);
    context.namesVersion++;
    assertThat(queryFirstValue(query)).isEqualTo(2L);
  }

  @Test
  void textParameterIsResolvedWhenNameOrVersionChanges() {
    context.oids.put("other", 5L);
    PreparedQuery query = context.compileQuery("select id($1)", Type.VARCHAR).prepare(context);
    assertThat(
            List.of(
                queryFirstValue(query, "orders"),
                queryFirstValue(query, "orders"),
                queryFirstValue(query, "other")))
        .containsExactly(1L, 1L, 5L);
    assertThat(context.nameLookupCount).isEqualTo(2);

    context.oids.put("other", 6L);
    context.namesVersion++;
    assertThat(queryFirstValue(query, "other")).isEqualTo(6L);
  }

  @Test
  void longTextParameterIsNotCached() {
    String name = "x".repeat(1025);
    context.oids.put(name, 5L);
    PreparedQuery query = context.compileQuery("select id($1)", Type.VARCHAR).prepare(context);
    assertThat(List.of(queryFirstValue(query, name), queryFirstValue(query, name)))
        .containsExactly(5L, 5L);
    assertThat(context.nameLookupCount).isEqualTo(2);
  }

  @Test
  void sharedPlanResolvesLiteralsPerSession() {
    Plan plan = context.compileQuery("select id('orders')");
    FakeQueryContext otherContext = new FakeQueryContext();
    assertThatThrownBy(() -> plan.prepare(otherContext)).hasMessage("orders does not exist");
    otherContext.oids.put("orders", 9L);
    assertThat(queryFirstValue(plan.prepare(otherContext))).isEqualTo(9L);
    assertThat(queryFirstValue(plan.prepare(context))).isEqualTo(1L);
  }

  private Object queryFirstValue(PreparedQuery query, Object... parameters) {
    try (Cursor cursor = query.open(parameters)) {
      return context.fetchRows(cursor, 1).get(0).get(0);
    }
  }
}
