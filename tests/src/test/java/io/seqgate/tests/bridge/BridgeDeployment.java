package io.seqgate.tests.bridge;

import static java.net.URLEncoder.encode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A three-node cluster with authentication enabled, and application databases that are bridged to
 * it as docs/bridge.md describes. The tests of this package share it, and run one at a time.
 */
final class BridgeDeployment {
  /** Contains every character that needs escaping in a URL, in SQL or in a format string. */
  static final String PASSWORD = "it's \\ $$ %s @/ü";

  private static final AtomicInteger NAME_COUNTER = new AtomicInteger();
  private static final Map<Integer, Endpoint> DATABASES = new HashMap<>();
  private static TestCluster cluster;
  private static String sharedInstallScript;

  private BridgeDeployment() {}

  static TestCluster getCluster() {
    if (cluster == null) {
      cluster = TestCluster.init(3).start();
      cluster.awaitLeader().execute("CREATE ROLE postgres SUPERUSER LOGIN PASSWORD 'admin'");
      cluster.setPassword("admin");
      try (SqlConnection admin = connectAsAdmin()) {
        admin.execute("CREATE ROLE bridge LOGIN PASSWORD '" + PASSWORD.replace("'", "''") + "'");
        admin.execute("ALTER DEFAULT PRIVILEGES GRANT USAGE ON SEQUENCES TO bridge");
        admin.execute("ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO bridge");
        admin.execute("GRANT CREATE ON SCHEMA nonce TO bridge");
      }
    }
    return cluster;
  }

  static String getJdbcUrl() {
    return getCluster().getJdbcUrl();
  }

  /** Opens a superuser connection to Seqgate. */
  static SqlConnection connectAsAdmin() {
    return SqlConnection.connect(getJdbcUrl());
  }

  /** Returns a name that no other test uses. */
  static String generateName() {
    return "name" + NAME_COUNTER.incrementAndGet();
  }

  static String createSequence(String options) {
    String name = generateName();
    try (SqlConnection admin = connectAsAdmin()) {
      admin.execute("CREATE SEQUENCE " + name + " " + options);
    }
    return name;
  }

  /**
   * Generates the installation script for {@code addresses}. It grants the role {@code app} use of
   * the bridge.
   */
  static String generateInstallScript(List<String> addresses, String urlSuffix) {
    String password = encode(PASSWORD, UTF_8).replace("+", "%20");
    String url =
        addresses.stream()
            .collect(joining(",", "postgresql://bridge:" + password + "@", urlSuffix));
    return SeqgateNode.newCommand("bridge", "--url", url, "--grant", "app").runAndGetOutput();
  }

  static String getInstallScript() {
    if (sharedInstallScript == null) {
      sharedInstallScript =
          generateInstallScript(
              getCluster().listNodes().stream().map(SeqgateNode::getAddress).toList(), "/seqgate");
    }
    return sharedInstallScript;
  }

  /** Returns the bridged database that tests share. */
  static Endpoint getSharedDatabase(int majorVersion) {
    if (!DATABASES.containsKey(majorVersion)) {
      DATABASES.put(majorVersion, createDatabase(majorVersion, getInstallScript()));
    }
    return DATABASES.get(majorVersion);
  }

  /**
   * Creates a database in which the role {@code db_owner} has run {@code installScript}, and
   * returns it as the role {@code app}. Neither role is a superuser.
   */
  static Endpoint createDatabase(int majorVersion, String installScript) {
    Endpoint database = PostgresServer.getShared(majorVersion).createDatabase();
    try (SqlConnection sql = database.connect()) {
      if (sql.queryString("SELECT to_regrole('db_owner')") == null) {
        sql.execute("CREATE ROLE db_owner LOGIN; CREATE ROLE app LOGIN");
        sql.execute("CREATE ROLE tenant LOGIN; CREATE ROLE seqgate LOGIN IN ROLE app");
      }
      sql.execute("ALTER DATABASE " + database.getDatabase() + " OWNER TO db_owner");
      sql.execute("GRANT CREATE ON SCHEMA public TO app, tenant");
      sql.execute("CREATE EXTENSION postgres_fdw");
      sql.execute("GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO db_owner");
    }
    runScript("db_owner", database, installScript).assertSuccess();
    return withUser("app", database);
  }

  static ProcessResult runScript(String user, Endpoint database, String script) {
    return withUser(user, database).newPsqlCommand("-v", "ON_ERROR_STOP=1").withInput(script).run();
  }

  static Endpoint withUser(String user, Endpoint database) {
    return Endpoint.of(user, database.getPort(), database.getDatabase());
  }
}
