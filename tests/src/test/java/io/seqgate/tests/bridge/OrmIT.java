package io.seqgate.tests.bridge;

import static io.seqgate.tests.bridge.BridgeDeployment.getSharedDatabase;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.client.hibernate.SeqgateId;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SqlConnection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.SessionEventListener;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.ColumnDefault;
import org.hibernate.annotations.Generated;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the ORM examples of docs/bridge.md and docs/java-client.md. */
@Tag("interop")
class OrmIT {
  @Entity(name = "invoice")
  static class Invoice {
    @Id
    @Generated
    @ColumnDefault("next_nonce('hibernate_' || current_setting('server_version_num'))")
    Long id;

    String note = "";
  }

  @Entity(name = "purchase")
  static class Purchase {
    @Id
    @SeqgateId("purchases")
    Long id;
  }

  @Entity(name = "ticket")
  static class Ticket {
    @Id
    @SeqgateId(value = "tickets", rangeSize = 10)
    int id;
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void hibernateInsertUsesColumnDefault(int majorVersion) {
    try (SessionFactory factory =
        createConfiguration(getSharedDatabase(majorVersion), Invoice.class).buildSessionFactory()) {
      List<Invoice> invoices = List.of(new Invoice(), new Invoice());
      factory.inTransaction(session -> session.persist(invoices.getFirst()));
      factory.inTransaction(session -> {
        session.persist(new Invoice());
        session.flush();
        session.getTransaction().setRollbackOnly();
      });
      factory.inTransaction(session -> session.persist(invoices.getLast()));

      assertThat(invoices).extracting(invoice -> invoice.id).containsExactly(1L, 2L);
    }
  }

  @Test
  void hibernateWithSeqgateIdsBatchesInserts() {
    try (SqlConnection admin = BridgeDeployment.connectAsAdmin()) {
      admin.execute("CREATE SEQUENCE purchases INCREMENT 2; CREATE SEQUENCE tickets INCREMENT -1");
    }
    AtomicInteger batchCount = new AtomicInteger();
    @SuppressWarnings("serial")
    SessionEventListener batchListener =
        new SessionEventListener() {
          @Override
          public void jdbcExecuteBatchStart() {
            batchCount.incrementAndGet();
          }
        };
    Configuration configuration =
        createConfiguration(getSharedDatabase(18), Purchase.class, Ticket.class)
            .setProperty("hibernate.jdbc.batch_size", 40)
            .setProperty("seqgate.url", BridgeDeployment.getJdbcUrl());

    try (SessionFactory factory = configuration.buildSessionFactory();
        Session session = factory.withOptions().eventListeners(batchListener).openSession();
        SqlConnection app = getSharedDatabase(18).connect()) {
      session.inTransaction(
          _ -> Stream.generate(Purchase::new).limit(400).forEach(session::persist));
      assertThat(batchCount).hasValue(10);
      session.inTransaction(_ -> session.persist(new Ticket()));

      assertThat(app.queryLongs("SELECT id FROM purchase ORDER BY id"))
          .isEqualTo(LongStream.range(0, 400).map(i -> 1 + 2 * i).boxed().toList());
      assertThat(app.queryLong("SELECT id FROM ticket")).isEqualTo(-1);
    }
  }

  @Test
  void hibernateWithoutUrlReportsMissingSetting() {
    assertThatThrownBy(
            createConfiguration(getSharedDatabase(18), Purchase.class)::buildSessionFactory)
        .hasStackTraceContaining("@SeqgateId needs the Hibernate setting seqgate.url");
  }

  @ParameterizedTest
  @CsvSource({"sqlalchemy, 15", "sqlalchemy, 18", "django, 15", "django, 18"})
  void pythonOrmInsertUsesColumnDefault(String orm, int majorVersion) {
    String output =
        getSharedDatabase(majorVersion)
            .newClientCommand(
                ProgramLocator.findPython(),
                ProgramLocator.CHECKOUT.resolve(
                    "tests/src/test/resources/orm/" + orm + "_recipe.py"),
                BridgeDeployment.createSequence("START 100"),
                BridgeDeployment.generateName())
            .runAndGetOutput();

    // Each line is an ID and an invoice number. The second row was rolled back, and the last two
    // were inserted in one batch.
    assertThat(output.lines()).containsExactly("100 1", "102 2", "103 3");
  }

  private static Configuration createConfiguration(Endpoint database, Class<?>... entities) {
    return new Configuration()
        .addAnnotatedClasses(entities)
        .setProperty("jakarta.persistence.jdbc.url", database.getJdbcUrl())
        .setProperty("hibernate.hbm2ddl.auto", "create-drop");
  }
}
