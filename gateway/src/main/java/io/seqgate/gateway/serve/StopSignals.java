package io.seqgate.gateway.serve;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Handles the signals that request a clean shutdown. A shutdown hook is not sufficient: it cannot
 * distinguish a signal from a failure, and the exit code would not be 0.
 */
public final class StopSignals {
  private StopSignals() {}

  /** Installs the handlers, and returns a future of the name of the first signal that arrives. */
  public static CompletableFuture<String> installHandlers() {
    CompletableFuture<String> received = new CompletableFuture<>();
    for (String name : List.of("TERM", "INT", "HUP")) {
      installHandler(name, () -> received.complete("SIG" + name));
    }
    return received;
  }

  /**
   * Uses reflection because a direct reference to {@code sun.misc.Signal} causes a compiler warning
   * that cannot be suppressed, and the JDK has no replacement for it.
   */
  private static void installHandler(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object handler =
          Proxy.newProxyInstance(
              null,
              new Class<?>[] {handlerType},
              (_, _, _) -> {
                action.run();
                return null;
              });
      signal
          .getMethod("handle", signal, handlerType)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot handle SIG" + name, e);
    }
  }
}
