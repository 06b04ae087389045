package io.seqgate.gateway.terminal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void addPrintsCountEveryTwoSeconds() {
    StringWriter output = new StringWriter();
    AtomicLong nanos = new AtomicLong();
    Progress progress = new Progress(new PrintWriter(output), "restored", 50, false, nanos::get);

    for (int second = 1; second <= 5; second++) {
      nanos.set(SECONDS.toNanos(second));
      progress.add(10);
    }

    assertThat(output.toString().lines())
        .containsExactly("restored: 20 of 50", "restored: 40 of 50");
  }

  @Test
  void terminalLineIsOverwrittenAndErasedOnClose() {
    StringWriter output = new StringWriter();
    AtomicLong nanos = new AtomicLong();

    try (Progress progress =
        new Progress(new PrintWriter(output), "checked", 0, true, nanos::get)) {
      for (int second = 1; second <= 2; second++) {
        nanos.set(SECONDS.toNanos(second));
        progress.add(10);
      }
    }

    assertThat(output).hasToString("checked: 10\033[K\rchecked: 20\033[K\r\033[K");
  }
}
