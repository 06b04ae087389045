package io.seqgate.tests.harness;

/**
 * A PostgreSQL 18 database with the reference functions, and a Seqgate node that is expected to
 * return the same results. Tests share the pair sequentially, and each calls {@link
 * #dropAllObjects} first.
 */
public record ServerPair(Endpoint postgres, Endpoint seqgate) {
  private static final String DROP_SEQUENCES =
      "SELECT 'DROP SEQUENCE ' || quote_ident(schemaname) || '.' || quote_ident(sequencename)"
          + " FROM pg_sequences";
  private static final String DROP_SCHEMAS =
      "SELECT 'DROP SCHEMA ' || quote_ident(nspname) FROM pg_namespace"
          + " WHERE nspname !~ '^(pg_.*|information_schema|public|seqgate|nonce)$'";

  private static Endpoint referenceDatabase;
  private static SeqgateNode defaultBlockSizeNode;
  private static SeqgateNode blockSizeOneNode;

  public static synchronized ServerPair withDefaultBlockSize() {
    if (defaultBlockSizeNode == null) {
      defaultBlockSizeNode = SeqgateNode.init().start();
    }
    return pairWithReference(defaultBlockSizeNode);
  }

  public static synchronized ServerPair withBlockSizeOne() {
    if (blockSizeOneNode == null) {
      blockSizeOneNode = SeqgateNode.init("--block-size", 1).start();
    }
    return pairWithReference(blockSizeOneNode);
  }

  private static ServerPair pairWithReference(SeqgateNode seqgate) {
    if (referenceDatabase == null) {
      referenceDatabase = PostgresServer.getShared(18).createReferenceDatabase();
    }
    return new ServerPair(referenceDatabase, seqgate);
  }

  /** Drops the sequences, counters and schemas that earlier tests created. */
  public ServerPair dropAllObjects() {
    postgres.execute("DELETE FROM next_nonce");
    dropAllObjects(postgres);
    dropAllObjects(seqgate);
    return this;
  }

  private static void dropAllObjects(Endpoint server) {
    try (SqlConnection sql = server.connect()) {
      sql.queryStrings(DROP_SEQUENCES).forEach(sql::execute);
      sql.queryStrings(DROP_SCHEMAS).forEach(sql::execute);
    }
  }
}
