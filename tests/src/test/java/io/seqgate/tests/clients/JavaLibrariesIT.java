package io.seqgate.tests.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.SequenceGenerator;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.Sequence;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.incrementer.PostgresSequenceMaxValueIncrementer;
import reactor.core.publisher.Flux;

/**
 * Tests connection pools and libraries on the JVM. The Java snippets of {@code docs/clients.md} are
 * excerpts of this file.
 */
class JavaLibrariesIT extends ServerPairTestBase {
  @Entity
  static class Invoice {
    @Id
    @GeneratedValue(generator = "orders")
    @SequenceGenerator(name = "orders", sequenceName = "orders", allocationSize = 50)
    long id;
  }

  @Test
  void jdbcAllocatesValue() throws SQLException {
    String url = server.getJdbcUrl();
    long id;
    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement statement = connection.prepareStatement("SELECT nextval('orders')");
        ResultSet row = statement.executeQuery()) {
      row.next();
      id = row.getLong(1);
    }
    assertThat(id).isEqualTo(1);
  }

  @Test
  void hikariRollsBackOpenTransactionOnReturn() throws SQLException {
    String url = server.getJdbcUrl();
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setConnectionInitSql("SET lock_timeout = '10s'");
    pool.setMaximumPoolSize(1);
    pool.setSchema("public");
    try (pool) {
      try (Connection leakedConnection = pool.getConnection()) {
        leakedConnection.setAutoCommit(false);
        leakedConnection.createStatement().execute("SELECT next_nonce('n')");
      }
      JdbcClient client = JdbcClient.create(pool);
      assertThat(client.sql("SELECT next_nonce('n')").query(Long.class).single()).isEqualTo(1);
      assertThat(client.sql("SHOW lock_timeout").query(String.class).single()).isEqualTo("10s");
    }
  }

  @Test
  void springAllocatesValueAndMapsRange() {
    record Range(long firstValue, long lastValue) {}
    DataSource dataSource = new DriverManagerDataSource(server.getJdbcUrl());
    long id = new PostgresSequenceMaxValueIncrementer(dataSource, "orders").nextLongValue();
    assertThat(id).isEqualTo(1);

    JdbcClient client = JdbcClient.create(dataSource);
    String reserveSql = "SELECT * FROM reserve(?, ?)";
    assertThat(client.sql(reserveSql).params("orders", 50).query(Range.class).single())
        .isEqualTo(new Range(2, 51));
    assertThatThrownBy(() -> client.sql(reserveSql).params("absent", 1).query().singleRow())
        .isInstanceOf(BadSqlGrammarException.class);
  }

  @Test
  void jooqAllocatesAltersAndListsSequences() {
    DataSource dataSource = new DriverManagerDataSource(server.getJdbcUrl());
    DSLContext jooq = DSL.using(dataSource, SQLDialect.POSTGRES);
    Sequence<Long> orders = DSL.sequence(DSL.name("orders"), SQLDataType.BIGINT);
    List<Long> ids = jooq.nextvals(orders, 3);
    assertThat(ids).containsExactly(1L, 2L, 3L);

    jooq.alterSequence(orders).restartWith(100L).execute();
    assertThat(jooq.nextval(orders)).isEqualTo(100);
    jooq.createSequenceIfNotExists("Q Orders").startWith(10).incrementBy(5).cycle().execute();
    assertThat(
            jooq.meta().filterSchemas(schema -> schema.getName().equals("public")).getSequences())
        .extracting(sequence -> sequence.getName() + " " + sequence.getIncrementBy())
        .containsExactlyInAnyOrder("Q Orders 5", "orders null");
  }

  @Test
  void r2dbcAllocatesValuesWithFetchSize() {
    String url = "r2dbc:" + server.getUrl();
    ConnectionFactory factory = ConnectionFactories.get(url);
    Flux<Long> ids =
        Flux.usingWhen(
            factory.create(),
            connection ->
                Flux.from(
                        connection
                            .createStatement("SELECT nextval($1) FROM generate_series(1, 5)")
                            .bind(0, "orders")
                            .fetchSize(2)
                            .execute())
                    .flatMap(result -> result.map(row -> row.get(0, Long.class))),
            connection -> connection.close());
    assertThat(ids.collectList().block()).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void hibernateValidatesIncrementAndAllocatesValue() {
    assertThatThrownBy(this::buildSessionFactory).hasStackTraceContaining("increment size");

    server.execute("ALTER SEQUENCE orders INCREMENT 50");
    try (SessionFactory sessions = buildSessionFactory()) {
      long id =
          sessions.fromSession(session ->
              session.createNativeQuery("SELECT nextval('orders')", Long.class).uniqueResult());
      assertThat(id).isEqualTo(1);
    }
  }

  private SessionFactory buildSessionFactory() {
    return new Configuration()
        .addAnnotatedClass(Invoice.class)
        .setProperty("jakarta.persistence.jdbc.url", server.getJdbcUrl())
        .buildSessionFactory();
  }
}
