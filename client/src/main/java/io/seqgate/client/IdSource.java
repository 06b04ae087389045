package io.seqgate.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Provides unique IDs from one Seqgate sequence, served from memory.
 *
 * <pre>{@code
 * IdSource orders = IdSource.builder(dataSource, "orders").build();
 * long id = orders.next();
 * }</pre>
 *
 * <p>A source reserves one range at a time, and prefetches the next range in the background when
 * half of the current one is used. IDs from different sources interleave. IDs that a source still
 * holds when its process exits are never used.
 *
 * <p>This class is thread-safe. It holds no connection and no thread of its own, so it does not
 * need to be closed.
 */
public final class IdSource {
  /**
   * Daemon threads that terminate when idle. Fetching on a separate thread also keeps the fetch out
   * of any transaction that is bound to the caller's thread.
   */
  private static final Executor FETCH_EXECUTOR =
      Executors.newCachedThreadPool(
          Thread.ofPlatform().name("seqgate-id-source").daemon().factory());

  private final RangeReserver reserver;
  private final long minRangeSize;
  private final long maxRangeSize;
  private volatile ActiveRange current = new ActiveRange(Range.EMPTY);

  private IdSource(Builder builder) {
    reserver = new RangeReserver(builder.connections, builder.sequence, builder.timeout);
    minRangeSize = builder.minRangeSize;
    maxRangeSize = builder.maxRangeSize;
  }

  /**
   * Returns a builder for a source.
   *
   * @param seqgate provides connections to Seqgate, not to the application's own database
   * @param sequence the sequence's name, in the syntax of the argument of {@code nextval}
   */
  public static Builder builder(DataSource seqgate, String sequence) {
    return new Builder(seqgate::getConnection, sequence);
  }

  /**
   * Returns a builder for a source that has no {@link DataSource}. For example, {@code seqgate} may
   * be {@code () -> DriverManager.getConnection(url)}.
   */
  public static Builder builder(Connections seqgate, String sequence) {
    return new Builder(seqgate, sequence);
  }

  /**
   * Returns the next ID. Blocks only if no reserved value remains, and then for at most the
   * timeout.
   *
   * @throws IdSourceException if Seqgate rejects the request or does not respond within the timeout
   */
  public long next() {
    while (true) {
      ActiveRange activeRange = current;
      long index = activeRange.nextIndex.getAndIncrement();
      if (index < activeRange.range.count()) {
        if (index == activeRange.range.count() / 2) {
          var _ = prefetchNextRange(activeRange);
        }
        return activeRange.range.getValue(index);
      }
      replaceRange(activeRange, awaitRange(prefetchNextRange(activeRange)));
    }
  }

  /**
   * Returns the fetch of the range that follows {@code activeRange}. Starts one if there is none,
   * or if the previous one failed.
   */
  private synchronized CompletableFuture<Range> prefetchNextRange(ActiveRange activeRange) {
    if (activeRange.nextRange == null || activeRange.nextRange.isCompletedExceptionally()) {
      long count = computeNextRangeSize(activeRange);
      activeRange.nextRange =
          CompletableFuture.supplyAsync(() -> fetchRange(count), FETCH_EXECUTOR)
              // Opening a connection can block indefinitely, and the network timeout does not
              // apply to it.
              .orTimeout(reserver.timeout().toNanos(), NANOSECONDS);
    }
    return activeRange.nextRange;
  }

  /**
   * Chooses a size that lasts about one second at the observed rate, so that few IDs are lost on
   * exit. The size grows by a factor of at most 4 for each range.
   */
  private long computeNextRangeSize(ActiveRange activeRange) {
    double seconds = (System.nanoTime() - activeRange.startedAtNanos + 1.0) / SECONDS.toNanos(1);
    double idsPerSecond = activeRange.range.count() / 2.0 / seconds;
    double requestedSize = Math.min(idsPerSecond, 4.0 * activeRange.range.count());
    return Math.clamp((long) requestedSize, minRangeSize, maxRangeSize);
  }

  private Range fetchRange(long count) {
    try {
      return reserver.reserveRange(count);
    } catch (SQLException e) {
      throw new CompletionException(e);
    }
  }

  private Range awaitRange(CompletableFuture<Range> fetch) {
    try {
      return fetch.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IdSourceException(reserver.sequence(), "interrupted", e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      String reason =
          cause instanceof TimeoutException
              ? "no response within " + reserver.timeout().toMillis() + " ms"
              : String.valueOf(cause.getMessage());
      throw new IdSourceException(reserver.sequence(), reason, cause);
    }
  }

  /**
   * Installs the next range. Several threads may have waited for it; only the first one installs
   * it.
   */
  private synchronized void replaceRange(ActiveRange exhaustedRange, Range next) {
    if (current == exhaustedRange) {
      current = new ActiveRange(next);
    }
  }

  /** The range from which IDs are being served. */
  private static final class ActiveRange {
    final Range range;
    final AtomicLong nextIndex = new AtomicLong();
    final long startedAtNanos = System.nanoTime();

    /** Guarded by the monitor of the {@link IdSource}. */
    @Nullable CompletableFuture<Range> nextRange;

    ActiveRange(Range range) {
      this.range = range;
    }
  }

  /** Opens a connection to Seqgate. The source closes it after one call. */
  @FunctionalInterface
  public interface Connections {
    Connection open() throws SQLException;
  }

  /** The settings of a source. Building a source does not open a connection. */
  public static final class Builder {
    private final Connections connections;
    private final String sequence;
    private long minRangeSize = 50;
    private long maxRangeSize = 1_000_000;
    private Duration timeout = Duration.ofSeconds(15);

    private Builder(Connections connections, String sequence) {
      this.connections = requireNonNull(connections);
      this.sequence = requireNonNull(sequence);
    }

    /**
     * Sets a fixed number of IDs for each reservation. By default the size adapts to the allocation
     * rate, between 50 and 1,000,000.
     */
    public Builder rangeSize(long size) {
      if (size < 1) {
        throw new IllegalArgumentException("the range size must be at least 1, not " + size);
      }
      minRangeSize = size;
      maxRangeSize = size;
      return this;
    }

    /** Sets the maximum duration of one fetch, including retries. The default is 15 seconds. */
    public Builder timeout(Duration limit) {
      if (limit.isNegative() || limit.isZero()) {
        throw new IllegalArgumentException("the timeout must be positive, not " + limit);
      }
      timeout = limit;
      return this;
    }

    public IdSource build() {
      return new IdSource(this);
    }
  }
}
