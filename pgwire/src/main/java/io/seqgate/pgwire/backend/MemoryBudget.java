package io.seqgate.pgwire.backend;

import java.util.HashSet;
import java.util.Set;

/**
 * The memory that all clients together may make a node hold, on and off the heap. Each connection
 * has a {@link MemoryAccount}. Thread-safe: the monitor guards this object and its accounts.
 *
 * <p>Growth is always recorded, because the memory is often allocated already. If the total then
 * exceeds the limit, the largest account is <em>revoked</em>, and its connection must shrink or
 * close. The other connections continue meanwhile. Revoking one account is enough, since the
 * largest holds at least as much as the growth that caused the excess.
 *
 * <p>Connections' fixed costs may take half of the limit, and caches a quarter, so neither alone
 * can cause a revocation.
 */
public final class MemoryBudget {
  /** The heap that is not for clients: the young generation and the store's caches and buffers. */
  private static final long RESERVED_HEAP_BYTES = 64 << 20;

  /**
   * An account that is above its fair share may not grow by this much while revoked accounts have
   * yet to release their memory.
   */
  private static final long LARGE_GROWTH_BYTES = 64 << 10;

  private final long limitBytes;
  private final Set<MemoryAccount> accounts = new HashSet<>();
  private long usedBytes;
  private long fixedBytes;
  private volatile long cacheBytes;

  public MemoryBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Returns the limit for a heap. The rest covers garbage, fragmentation and estimation errors. */
  public static long computeLimitBytes(long maxHeapBytes) {
    return Math.max(maxHeapBytes / 8, (maxHeapBytes - RESERVED_HEAP_BYTES) / 2);
  }

  /**
   * Opens an account, or throws a {@link ClientErrorException} if there are too many connections
   * for the limit.
   *
   * @param connectionBytes what the connection holds even when it is idle
   * @param revocationListener runs on any thread while the monitor is held, so it must not block
   */
  public synchronized MemoryAccount openAccount(long connectionBytes, Runnable revocationListener) {
    if (fixedBytes + connectionBytes > limitBytes / 2) {
      throw new ClientErrorException(
          newExhaustionError(
              "%d connections take half of the".formatted(accounts.size()),
              "Use fewer connections"));
    }
    MemoryAccount account = new MemoryAccount(this, connectionBytes, revocationListener);
    accounts.add(account);
    fixedBytes += connectionBytes;
    addToTotal(connectionBytes);
    return account;
  }

  public long getLimitBytes() {
    return limitBytes;
  }

  public synchronized long getUsedBytes() {
    return usedBytes;
  }

  boolean hasRoomForCaches() {
    return cacheBytes < limitBytes / 4;
  }

  synchronized void addBytes(MemoryAccount account, long deltaBytes) {
    if (!accounts.contains(account)) {
      return;
    }
    account.usedBytes += deltaBytes;
    if (account.usedBytes <= account.revokedAtBytes / 2) {
      account.revokedAtBytes = 0;
    }
    addToTotal(deltaBytes);
    if (deltaBytes >= LARGE_GROWTH_BYTES
        && usedBytes > limitBytes + limitBytes / 4
        && account.usedBytes > Math.min(limitBytes / accounts.size(), limitBytes / 8)) {
      revokeAccount(account);
    }
  }

  synchronized void setCacheBytes(MemoryAccount account, long bytes) {
    if (accounts.contains(account)) {
      long deltaBytes = bytes - account.cacheBytes;
      account.cacheBytes = bytes;
      // Every session keeps a few entries even when the caches are full. That must not revoke
      // others.
      long previousBytes = Math.min(cacheBytes, limitBytes / 4);
      cacheBytes += deltaBytes;
      addToTotal(Math.min(cacheBytes, limitBytes / 4) - previousBytes);
    }
  }

  /** Returns whether a revocation still holds. It ends if others have released enough memory. */
  synchronized boolean confirmRevocation(MemoryAccount account) {
    if (usedBytes <= limitBytes && accounts.contains(account)) {
      account.revokedAtBytes = 0;
    }
    return account.revokedAtBytes != 0;
  }

  synchronized void closeAccount(MemoryAccount account) {
    setCacheBytes(account, 0);
    if (accounts.remove(account)) {
      fixedBytes -= account.connectionBytes;
      usedBytes -= account.connectionBytes + account.usedBytes;
      // A worker may still be running the connection's statement, and must not grow any further.
      account.revokedAtBytes = Long.MAX_VALUE;
    }
  }

  ErrorFields newExhaustionError(String usage, String advice) {
    return new ErrorFields(
        "53200",
        "out of memory",
        "%s %d kB that all clients of this node share.".formatted(usage, limitBytes >> 10),
        advice + ", or give the server a larger heap.",
        0);
  }

  private void addToTotal(long deltaBytes) {
    usedBytes += deltaBytes;
    if (deltaBytes <= 0 || usedBytes <= limitBytes) {
      return;
    }
    long revokedBytes = 0;
    MemoryAccount largest = null;
    for (MemoryAccount account : accounts) {
      if (account.revokedAtBytes != 0) {
        revokedBytes += account.usedBytes;
      } else if (largest == null || account.usedBytes > largest.usedBytes) {
        largest = account;
      }
    }
    if (largest != null && usedBytes - revokedBytes > limitBytes) {
      revokeAccount(largest);
    }
  }

  private static void revokeAccount(MemoryAccount account) {
    if (account.revokedAtBytes == 0) {
      account.revokedAtBytes = account.usedBytes;
      account.revocationListener.run();
    }
  }
}
