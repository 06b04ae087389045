package io.seqgate.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Short runs that inject each selected fault once. They require root. */
@Tag("interop")
class FaultsIT {
  @Test
  void singleNodeUnderFaultsHasNoViolations() {
    assertSoakPasses("--nodes", 1, "--seed", 1);
  }

  @Test
  void threeNodesUnderFaultsHaveNoViolations() {
    String faults =
        "kill-leader,clean-stop,power-loss-everywhere,full-follower,failing-leader,snapshot,replace,"
            + "pause-leader,clock-jump,isolate-leader,one-way,hand-over";

    assertSoakPasses("--nodes", 3, "--seed", 3, "--faults", faults);
  }

  @Test
  void fiveNodesUnderFaultsHaveNoViolations() {
    assertSoakPasses("--nodes", 5, "--seed", 5, "--faults", "kill-any,split,bridge");
  }

  private static void assertSoakPasses(Object... options) {
    ProcessResult result =
        Command.of(ProgramLocator.CHECKOUT.resolve("bin/soak"), "--minutes", 0)
            .withArguments(options)
            .withEnvironment("JAVA_HOME", System.getProperty("java.home"))
            .withEnvironment("SOAK_CLASSPATH", System.getProperty("java.class.path"))
            .withTimeout(Duration.ofSeconds(290))
            .run();
    System.out.print(result.stdout());
    assertThat(result.assertSuccess().stdout()).contains("\n0 violations");
  }
}
