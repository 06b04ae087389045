package io.seqgate.pgwire;

import static io.netty.channel.SelectStrategy.SELECT;
import static io.seqgate.pgwire.BusyPollStrategy.WINDOW_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BusyPollStrategyTest {
  private static final long POLL_NANOS = WINDOW_NANOS / 10;

  private long nowNanos;
  private long socketReadyNanos = Long.MAX_VALUE;
  private long taskReadyNanos = Long.MAX_VALUE;
  private int pollCount;
  private final BusyPollStrategy strategy =
      new BusyPollStrategy(() -> nowNanos >= taskReadyNanos, () -> nowNanos);

  @Test
  void loopWithRareWorkNeverPolls() throws Exception {
    for (int i = 0; i < 3; i++) {
      assertThat(calculateStrategy()).isEqualTo(SELECT);
      nowNanos += 2 * WINDOW_NANOS;
    }
    assertThat(pollCount).isZero();
  }

  @Test
  void loopWokenWithinWindowPollsForSocketsAndTasks() throws Exception {
    wakeWithinWindow();
    socketReadyNanos = nowNanos + 3 * POLL_NANOS;
    assertThat(calculateStrategy()).isEqualTo(1);

    socketReadyNanos = Long.MAX_VALUE;
    taskReadyNanos = nowNanos + 3 * POLL_NANOS;
    assertThat(calculateStrategy()).isZero();
  }

  @Test
  void pollingEndsAfterOneIdleWindow() throws Exception {
    wakeWithinWindow();
    assertThat(calculateStrategy()).isEqualTo(SELECT);
    assertThat(pollCount).isEqualTo(10);

    assertThat(calculateStrategy()).isEqualTo(SELECT);
    assertThat(pollCount).isEqualTo(10);
  }

  private void wakeWithinWindow() throws Exception {
    assertThat(calculateStrategy()).isEqualTo(SELECT);
    nowNanos += POLL_NANOS;
  }

  private int calculateStrategy() throws Exception {
    return strategy.calculateStrategy(
        () -> {
          pollCount++;
          nowNanos += POLL_NANOS;
          return nowNanos >= socketReadyNanos ? 1 : 0;
        },
        false);
  }
}
