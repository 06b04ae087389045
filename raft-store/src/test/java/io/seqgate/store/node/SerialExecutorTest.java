package io.seqgate.store.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class SerialExecutorTest {
  private final List<String> events = new ArrayList<>();
  private final List<Runnable> overflowTasks = new ArrayList<>();
  private final List<Throwable> failures = new ArrayList<>();
  private final SerialExecutor executor =
      new SerialExecutor(
          new SerialExecutor.Config(2, overflowTasks::add, failures::add),
          () -> events.add("flush"));

  @Test
  void tasksWithinBudgetRunInlineWithoutNesting() {
    executor.execute(() -> {
      submitTask("inner");
      events.add("outer");
    });

    assertThat(events).containsExactly("outer", "inner", "flush");
    assertThat(overflowTasks).isEmpty();
  }

  @Test
  void backlogMovesToOverflowExecutorInOrderWithFlushAfterEachBudget() {
    executor.execute(() -> List.of("a", "b", "c").forEach(this::submitTask));
    submitTask("d");
    assertThat(events).containsExactly("a", "flush");

    while (!overflowTasks.isEmpty()) {
      overflowTasks.removeFirst().run();
    }

    assertThat(events).containsExactly("a", "flush", "b", "c", "flush", "d", "flush");
  }

  @Test
  void taskRunsInlineAgainAfterBacklogIsDrained() {
    executor.execute(() -> List.of("a", "b").forEach(this::submitTask));
    overflowTasks.removeFirst().run();

    submitTask("c");

    assertThat(events).endsWith("c", "flush");
  }

  @Test
  void failedTaskStopsAllLaterTasks() {
    RuntimeException failure = new IllegalStateException("inconsistent state");

    executor.execute(() -> {
      throw failure;
    });
    submitTask("later");

    assertThat(failures).containsExactly(failure);
    assertThat(events).isEmpty();
  }

  @Test
  void concurrentSubmittersLoseNoTaskAndNeverOverlap() {
    SerialExecutor shared =
        new SerialExecutor(SerialExecutor.Config.withOverflowThread(failures::add), () -> {});
    long[] unsynchronizedCount = {0};
    try (ExecutorService submitters = Executors.newFixedThreadPool(4)) {
      for (int thread = 0; thread < 4; thread++) {
        submitters.execute(() -> {
          for (int i = 0; i < 50_000; i++) {
            shared.execute(() -> unsynchronizedCount[0]++);
          }
        });
      }
    }

    assertThat(CompletableFuture.supplyAsync(() -> unsynchronizedCount[0], shared))
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo(200_000L);
  }

  private void submitTask(String name) {
    executor.execute(() -> events.add(name));
  }
}
