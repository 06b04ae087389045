package io.seqgate.store.ratis.workaround;

import java.lang.reflect.Proxy;
import java.util.Map;

/** Fakes Ratis's interfaces, which have too many methods to implement. */
public final class RatisFakes {
  private RatisFakes() {}

  /** Returns an instance whose methods return {@code results}, by method name. */
  public static <T> T newFake(Class<T> type, Map<String, Object> results) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, _) -> results.get(method.getName())));
  }
}
