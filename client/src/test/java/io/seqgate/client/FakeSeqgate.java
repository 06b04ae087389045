package io.seqgate.client;

import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Simulates one sequence behind the subset of JDBC that {@link IdSource} uses. Thread-safe. */
final class FakeSeqgate implements IdSource.Connections {
  final List<Long> reservedCounts = new CopyOnWriteArrayList<>();
  final AtomicInteger openConnections = new AtomicInteger();

  private final Queue<String> pendingFailureStates = new ArrayDeque<>();
  private final BigInteger increment;
  private BigInteger nextValue;
  private long remainingCount;

  FakeSeqgate(long first, long increment, long remainingCount) {
    this.nextValue = BigInteger.valueOf(first);
    this.increment = BigInteger.valueOf(increment);
    this.remainingCount = remainingCount;
  }

  /** Makes the next calls reserve their ranges and then fail with the given SQLSTATEs. */
  synchronized void loseResponses(String... sqlStates) {
    pendingFailureStates.addAll(List.of(sqlStates));
  }

  @Override
  public Connection open() {
    openConnections.incrementAndGet();
    return createProxy(
        Connection.class,
        (method, _) ->
            switch (method) {
              case "prepareStatement" -> createStatement();
              case "getNetworkTimeout" -> 0;
              case "getAutoCommit" -> true;
              case "isClosed" -> false;
              case "close" -> openConnections.decrementAndGet();
              default -> null;
            });
  }

  private PreparedStatement createStatement() {
    AtomicLong count = new AtomicLong();
    return createProxy(
        PreparedStatement.class,
        (method, arguments) ->
            switch (method) {
              case "setLong" -> count.getAndSet((long) arguments[1]);
              case "executeQuery" -> reserveRange(count.get());
              default -> null;
            });
  }

  private synchronized ResultSet reserveRange(long count) throws SQLException {
    if (count > remainingCount) {
      throw new SQLException("reached maximum value", "2200H");
    }
    long first = nextValue.longValueExact();
    remainingCount -= count;
    nextValue = nextValue.add(increment.multiply(BigInteger.valueOf(count)));
    if (!pendingFailureStates.isEmpty()) {
      throw new SQLException("reply lost", pendingFailureStates.remove());
    }
    reservedCounts.add(count);
    long[] row = {first, nextValue.subtract(increment).longValueExact(), count};
    return createProxy(
        ResultSet.class,
        (method, arguments) ->
            method.equals("getLong") ? (Object) row[(int) arguments[0] - 1] : (Object) true);
  }

  private interface MethodHandler {
    Object handleCall(String method, Object[] arguments) throws SQLException;
  }

  private static <T> T createProxy(Class<T> type, MethodHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            FakeSeqgate.class.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) -> handler.handleCall(method.getName(), arguments)));
  }
}
