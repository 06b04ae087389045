package io.seqgate.sql.session;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A session's prepared statements or its portals: one unnamed object, which the next one replaces,
 * and a bounded number of named objects. Confined to the event loop.
 */
final class NamedObjectRegistry<T> {
  /**
   * The properties in which prepared statements and portals differ.
   *
   * @param sizeFunction returns the size that counts toward the session's own limit
   * @param memoryEstimator returns the size that counts toward the node's memory budget
   */
  record Kind<T>(
      String typeName,
      SqlState duplicateState,
      SqlState undefinedState,
      ToIntFunction<T> sizeFunction,
      ToLongFunction<T> memoryEstimator,
      Consumer<T> onRemoval) {}

  private static final long ENTRY_BYTES = 128;

  private final Kind<T> kind;
  private final SessionMemory memory;
  private final int maxCount;
  private final int maxBytes;
  private final Map<String, T> objectsByName = new HashMap<>();
  private @Nullable T unnamed;
  private long totalBytes;
  private long retainedBytes;

  NamedObjectRegistry(Kind<T> kind, int maxCount, int maxBytes, SessionMemory memory) {
    this.kind = kind;
    this.memory = memory;
    this.maxCount = maxCount;
    this.maxBytes = maxBytes;
  }

  @Nullable T find(String name) {
    return name.isEmpty() ? unnamed : objectsByName.get(name);
  }

  T get(String name) {
    T found = find(name);
    if (found == null) {
      String description = name.isEmpty() ? "unnamed " + kind.typeName : describeObject(name);
      throw new SqlException(kind.undefinedState, description + " does not exist");
    }
    return found;
  }

  void add(String name, T value) {
    if (name.isEmpty()) {
      remove(name);
      unnamed = value;
      retainedBytes += estimateBytes(name, value);
      return;
    }
    if (objectsByName.containsKey(name)) {
      throw new SqlException(kind.duplicateState, describeObject(name) + " already exists");
    }
    if (objectsByName.size() >= maxCount || totalBytes + computeSize(name, value) > maxBytes) {
      throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "too many " + kind.typeName + "s")
          .withDetail(
              "The limits for a session are %d %ss and %d bytes in total."
                  .formatted(maxCount, kind.typeName, maxBytes))
          .withHint("Close those that are no longer needed.");
    }
    objectsByName.put(name, value);
    totalBytes += computeSize(name, value);
    retainedBytes += estimateBytes(name, value);
    memory.checkGrowth(() -> remove(name));
  }

  void remove(String name) {
    T removed = find(name);
    if (removed == null) {
      return;
    }
    if (name.isEmpty()) {
      unnamed = null;
    } else {
      objectsByName.remove(name);
      totalBytes -= computeSize(name, removed);
    }
    retainedBytes -= estimateBytes(name, removed);
    kind.onRemoval.accept(removed);
  }

  void removeIf(Predicate<T> shouldRemove) {
    if (unnamed != null && shouldRemove.test(unnamed)) {
      remove("");
    }
    if (!objectsByName.isEmpty()) {
      List.copyOf(objectsByName.keySet()).stream()
          .filter(n -> shouldRemove.test(get(n)))
          .forEach(this::remove);
    }
  }

  void clear() {
    removeIf(_ -> true);
  }

  Map<String, T> getNamedObjects() {
    return Collections.unmodifiableMap(objectsByName);
  }

  long estimateRetainedBytes() {
    return retainedBytes;
  }

  private long estimateBytes(String name, T value) {
    return ENTRY_BYTES + 2L * name.length() + kind.memoryEstimator.applyAsLong(value);
  }

  private int computeSize(String name, T value) {
    return name.length() + kind.sizeFunction.applyAsInt(value);
  }

  private String describeObject(String name) {
    return kind.typeName + " \"" + name + "\"";
  }
}
