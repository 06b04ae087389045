package io.seqgate.pgwire.backend;

/** One connection's share of the {@link MemoryBudget}. Thread-safe. */
public final class MemoryAccount implements AutoCloseable {
  /**
   * A change smaller than this is not counted, so an ordinary request never takes the budget's
   * lock.
   */
  private static final long GRANULE_BYTES = 4096;

  final long connectionBytes;
  final Runnable revocationListener;

  // The budget's monitor guards all writes to these fields.
  long usedBytes;
  volatile long cacheBytes;

  /** The value of {@link #usedBytes} when the account was revoked, or 0 if it is not revoked. */
  volatile long revokedAtBytes;

  private final MemoryBudget budget;

  /** A part of the account that its owner reports as a total. One thread at a time may use it. */
  public final class Charge {
    private long countedBytes;

    public void setBytes(long bytes) {
      long newBytes = toCountedBytes(bytes, countedBytes);
      if (newBytes != countedBytes) {
        addBytes(newBytes - countedBytes);
        countedBytes = newBytes;
      }
    }

    /** Returns whether this is at least half of what the account held when it was revoked. */
    public boolean isMainCauseOfRevocation() {
      return countedBytes >= revokedAtBytes / 2;
    }
  }

  MemoryAccount(MemoryBudget budget, long connectionBytes, Runnable revocationListener) {
    this.budget = budget;
    this.connectionBytes = connectionBytes;
    this.revocationListener = revocationListener;
  }

  public Charge newCharge() {
    return new Charge();
  }

  /**
   * Records growth, or a release if {@code deltaBytes} is negative. Growth may revoke any account.
   */
  public void addBytes(long deltaBytes) {
    budget.addBytes(this, deltaBytes);
  }

  /** Records the size of the connection's caches, which never makes it the largest consumer. */
  public void setCacheBytes(long bytes) {
    long newBytes = toCountedBytes(bytes, cacheBytes);
    if (newBytes != cacheBytes) {
      budget.setCacheBytes(this, newBytes);
    }
  }

  /** Returns false if a cache must evict an entry in order to add one. */
  public boolean hasRoomForCaches() {
    return budget.hasRoomForCaches();
  }

  /**
   * Returns whether the connection must release memory. This holds until it has released half of
   * what it had, or the total is within the limit.
   */
  public boolean isRevoked() {
    return revokedAtBytes != 0 && budget.confirmRevocation(this);
  }

  /** Returns the error for the client of a revoked account. */
  public ErrorFields newRevocationError() {
    synchronized (budget) {
      return budget.newExhaustionError(
          "This connection needs %d kB of the".formatted(usedBytes >> 10),
          "Narrow the query, close prepared statements and portals, keep transactions small");
    }
  }

  /** Releases everything that the account holds. Later changes are ignored. */
  @Override
  public void close() {
    budget.closeAccount(this);
  }

  private static long toCountedBytes(long bytes, long previousBytes) {
    return Math.abs(bytes - previousBytes) < GRANULE_BYTES
        ? previousBytes
        : bytes - bytes % GRANULE_BYTES;
  }
}
