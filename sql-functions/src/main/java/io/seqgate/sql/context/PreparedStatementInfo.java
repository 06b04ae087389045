package io.seqgate.sql.context;

import io.seqgate.sql.type.Type;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code pg_prepared_statements}.
 *
 * @param resultTypes null if the statement returns no rows
 */
public record PreparedStatementInfo(
    String name,
    String text,
    Instant preparedAt,
    List<Type> parameterTypes,
    @Nullable List<Type> resultTypes,
    boolean fromSql) {}
