package io.seqgate.sql.session;

import io.seqgate.sql.spi.Column;
import io.seqgate.sql.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement with the parameter and result types that were described to the client.
 *
 * @param compiled null for the empty statement
 * @param text the query text, as shown in {@code pg_stat_activity}
 * @param columns null if the statement returns no rows
 * @param fromSql whether PREPARE created it, rather than a Parse message
 * @param retainedBytes an estimate of its memory, which stays the same if it is planned again
 */
record PreparedStatement(
    @Nullable SessionStatement compiled,
    String text,
    List<Type> parameterTypes,
    @Nullable List<Column> columns,
    long preparedAtMillis,
    boolean fromSql,
    long retainedBytes) {

  PreparedStatement(
      @Nullable SessionStatement compiled,
      String text,
      List<Type> parameterTypes,
      @Nullable List<Column> columns,
      long preparedAtMillis,
      boolean fromSql) {
    this(
        compiled,
        text,
        parameterTypes,
        columns,
        preparedAtMillis,
        fromSql,
        2L * text.length()
            + 4L * parameterTypes.size()
            + (compiled == null ? 0 : compiled.estimateRetainedBytes()));
  }

  boolean readsStore() {
    return compiled != null && compiled.getParsed().readsStore();
  }

  boolean countsAsQuery() {
    return compiled != null && compiled.getParsed().countsAsQuery();
  }
}
