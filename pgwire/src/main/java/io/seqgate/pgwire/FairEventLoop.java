package io.seqgate.pgwire;

import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * An event loop that returns to its sockets after a short time of running tasks. Netty's own runs
 * tasks for up to a second, so work that yields by submitting a task would starve other
 * connections.
 */
final class FairEventLoop extends SingleThreadIoEventLoop {
  /** The time for which tasks, or one connection's messages, may keep the loop from its sockets. */
  static final long TIME_SLICE_NANOS = 500_000;

  private long sliceStartNanos;

  FairEventLoop(IoEventLoopGroup parent, Executor executor, IoHandlerFactory handlerFactory) {
    super(parent, executor, handlerFactory);
  }

  @Override
  protected boolean runAllTasks(long timeoutNanos) {
    sliceStartNanos = 0;
    return super.runAllTasks(timeoutNanos);
  }

  /** Netty checks its own timeout only after every 64 tasks. The first task always runs. */
  @Override
  protected @Nullable Runnable pollTask() {
    if (!hasTasks()) {
      return null;
    }
    long nowNanos = System.nanoTime();
    if (sliceStartNanos == 0) {
      sliceStartNanos = nowNanos;
    }
    return nowNanos - sliceStartNanos > TIME_SLICE_NANOS ? null : super.pollTask();
  }
}
