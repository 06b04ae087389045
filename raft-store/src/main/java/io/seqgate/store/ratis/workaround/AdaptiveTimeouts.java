package io.seqgate.store.ratis.workaround;

import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.server.DivisionProperties;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.TimeDuration;

/**
 * Scales the election timeouts of a running server. Ratis fixes them when it is constructed, and
 * abandons each election that takes longer, so it never elects a leader over a slow network or
 * disk. Thread-safe.
 */
public final class AdaptiveTimeouts implements DivisionProperties {
  /**
   * Ratis reads the minimum and then the maximum, and its election thread dies if the maximum is
   * lower. So a thread's next maximum is never scaled by less than its last minimum was.
   */
  private static final ThreadLocal<Double> SCALE_OF_LAST_MINIMUM =
      ThreadLocal.withInitial(() -> 1.0);

  private final DivisionProperties configured;
  private volatile double scale = 1;

  private AdaptiveTimeouts(DivisionProperties configured) {
    this.configured = configured;
  }

  /** Replaces the final field that holds the timeouts of {@code division}, by reflection. */
  public static AdaptiveTimeouts install(RaftServer.Division division) {
    AdaptiveTimeouts timeouts = new AdaptiveTimeouts(division.properties());
    try {
      getField(division, "divisionProperties").set(division, timeouts);
      // Until it has been a follower of some leader, a node uses separate, fixed timeouts. Only a
      // sole voter needs those.
      if (division.getRaftConf().getCurrentPeers().size() != 1) {
        ((AtomicBoolean) getField(division, "firstElectionSinceStartup").get(division)).set(false);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot replace the timeouts in RaftServerImpl of Ratis", e);
    }
    return timeouts;
  }

  private static Field getField(RaftServer.Division division, String name)
      throws NoSuchFieldException {
    Field field = division.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** {@code newScale} is at least 1. */
  public void setScale(double newScale) {
    scale = newScale;
  }

  @Override
  public TimeDuration minRpcTimeout() {
    double currentScale = scale;
    SCALE_OF_LAST_MINIMUM.set(currentScale);
    return configured.minRpcTimeout().multiply(currentScale);
  }

  @Override
  public TimeDuration maxRpcTimeout() {
    double currentScale = Math.max(scale, SCALE_OF_LAST_MINIMUM.get());
    SCALE_OF_LAST_MINIMUM.set(1.0);
    return configured.maxRpcTimeout().multiply(currentScale);
  }

  @Override
  public TimeDuration rpcSleepTime() {
    return configured.rpcSleepTime();
  }

  @Override
  public TimeDuration rpcSlownessTimeout() {
    return configured.rpcSlownessTimeout();
  }
}
