package io.seqgate.sql.analyzer;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.BuiltInFunctions;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.parser.StatementParser;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Type;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A session with the built-in routines, and the routines and relations that a test adds. The test
 * thread acts as the event loop.
 */
public final class FakeQueryContext implements QueryContext {
  private static final long MAX_TRACKED_BYTES = 200 << 20;

  public final AtomicLong trackedBytes = new AtomicLong();
  final List<Routine> routines = new ArrayList<>(BuiltInFunctions.ALL);
  public final Map<String, Relation<?>> relations = new HashMap<>();
  public final Map<String, Long> oids = new HashMap<>();
  long namesVersion;
  int nameLookupCount;
  public int waitCount;
  public Runnable onWait = () -> {};
  public volatile boolean cancelled;

  public void defineScalar(String signature, Routine.Scalar body) {
    RoutineListBuilder builder = new RoutineListBuilder();
    builder.addScalar(signature, body);
    routines.addAll(builder.toList());
  }

  public void defineNonBlocking(String signature, Routine.NonBlocking body) {
    defineScalar(signature, body);
  }

  public Plan compileQuery(String sql, Type... declaredTypes) {
    return QueryCompiler.compileQuery(parseQuery(sql), List.of(declaredTypes), this);
  }

  public static Query parseQuery(String sql) {
    return (Query) StatementParser.parseStatements(sql, () -> {}).getFirst().statement();
  }

  public Cursor openCursor(String sql, Object... parameters) {
    return compileQuery(sql).prepare(this).open(parameters);
  }

  public List<List<Object>> queryRows(String sql, Object... parameters) {
    try (Cursor cursor = openCursor(sql, parameters)) {
      return fetchRows(cursor, Long.MAX_VALUE);
    }
  }

  public List<Object> queryFirstColumn(String sql, Object... parameters) {
    return queryRows(sql, parameters).stream().map(row -> row.get(0)).toList();
  }

  public SqlState queryErrorState(String sql, Object... parameters) {
    return catchThrowableOfType(SqlException.class, () -> queryRows(sql, parameters)).getSqlState();
  }

  public List<List<Object>> fetchRows(Cursor cursor, long maxRowCount) {
    List<List<Object>> rows = new ArrayList<>();
    while (rows.size() < maxRowCount) {
      switch (cursor.next(
          maxRowCount == Long.MAX_VALUE ? maxRowCount : maxRowCount - rows.size())) {
        case ROW -> rows.add(Arrays.asList(cursor.getRow()));
        case WAIT -> {
          waitCount++;
          onWait.run();
          cursor.getPendingFuture().exceptionally(_ -> null).join();
        }
        case DONE -> {
          return rows;
        }
      }
    }
    return rows;
  }

  @Override
  public Relation<?> resolveRelation(QualifiedName name) {
    return requireObject(relations, name.name());
  }

  @Override
  public long resolveOid(Type type, String name) {
    nameLookupCount++;
    return requireObject(oids, name);
  }

  private static <T> T requireObject(Map<String, T> objects, String name) {
    if (!objects.containsKey(name)) {
      throw new SqlException(SqlState.UNDEFINED_TABLE, name + " does not exist");
    }
    return objects.get(name);
  }

  @Override
  public List<Routine> findRoutines(String schema, String name) {
    return routines.stream().filter(routine -> routine.name().equals(name)).toList();
  }

  @Override
  public long getNamesVersion() {
    return namesVersion;
  }

  @Override
  public void checkInterrupts() {
    if (cancelled) {
      throw new SqlException(SqlState.QUERY_CANCELED, "cancelled");
    }
    if (trackedBytes.get() > MAX_TRACKED_BYTES) {
      throw new SqlException(SqlState.OUT_OF_MEMORY, "out of memory");
    }
  }

  @Override
  public void trackMemory(long deltaBytes) {
    trackedBytes.addAndGet(deltaBytes);
  }

  @Override
  public Executor getWorkerExecutor() {
    return Thread::startVirtualThread;
  }

  @Override
  public <T> T await(CompletableFuture<T> future) {
    if (!future.isDone()) {
      if (!Thread.currentThread().isVirtual()) {
        throw new IllegalStateException("an inline plan blocked in await");
      }
      onWait.run();
    }
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public ZoneId getTimeZone() {
    return ZoneId.of("UTC");
  }

  @Override
  public Instant getTransactionStart() {
    return Instant.parse("2024-05-06T07:08:09Z");
  }

  @Override
  public String formatOid(Type type, long oid) {
    return Long.toString(oid);
  }
}
