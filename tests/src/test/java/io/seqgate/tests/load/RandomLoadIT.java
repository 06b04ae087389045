package io.seqgate.tests.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Many connections send a random mix of {@link RandomRequest}s. The seed fixes each connection's
 * requests, but not their timing.
 */
@Tag("slow")
class RandomLoadIT {
  @RegisterExtension static final LoadTestNode NODE = new LoadTestNode(LoadTestNode.SMALL_HEAP);

  private static final long SEED = Long.getLong("load.seed", 1);
  private static final Duration DURATION = Duration.ofSeconds(Long.getLong("load.seconds", 15));
  private static final int CONNECTION_COUNT = Integer.getInteger("load.connections", 1000);
  private static final int MAX_PAUSE_MILLIS = 3000;

  private volatile boolean isStopped;

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void randomRequestsDoNotAffectWellBehavedClients()
      throws IOException, InterruptedException, ExecutionException {
    NODE.execute(RandomRequest.SETUP_SQL);
    SplittableRandom seeds = new SplittableRandom(SEED);
    List<Future<Void>> tasks = new ArrayList<>();
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      try {
        for (int i = 0; i < CONNECTION_COUNT; i++) {
          SplittableRandom random = seeds.split();
          String namePrefix = "c" + i + "_";
          tasks.add(executor.submit(() -> runConnection(random, namePrefix)));
        }
        for (long startNanos = System.nanoTime();
            System.nanoTime() - startNanos < DURATION.toNanos() && NODE.isAlive(); ) {
          NODE.awaitWellBehavedCalls(1);
        }
      } finally {
        // Interrupting a virtual thread closes the socket on which it is blocked.
        isStopped = true;
        executor.shutdownNow();
        System.out.println("seed " + SEED);
        NODE.getOffenders()
            .getOutcomeCounts()
            .forEach((outcome, count) -> System.out.printf("%8d %s%n", count, outcome));
      }
    }
    for (Future<Void> task : tasks) {
      task.get();
    }
    assertThat(NODE.getOffenders().getOutcomeCounts().keySet())
        .anyMatch(outcome -> outcome.endsWith("succeeded"));
  }

  /** Sends requests until the test ends, and reconnects whenever the connection has ended. */
  private Void runConnection(SplittableRandom random, String namePrefix) throws IOException {
    Offenders offenders = NODE.getOffenders();
    RawClient client = null;
    for (int requestIndex = 0; !isStopped; requestIndex++) {
      SplittableRandom requestRandom = random.split();
      try {
        client = client == null ? offenders.connect() : client;
        if (sendRequest(client, requestRandom, namePrefix + requestIndex + "_")) {
          continue;
        }
        offenders.countOutcome("disconnected by the client");
      } catch (IOException e) {
        offenders.countOutcome(isStopped ? "stopped" : e.getClass().getSimpleName());
      } catch (InterruptedException _) {
        break;
      }
      if (client != null) {
        offenders.disconnect(client);
        client = null;
      }
    }
    return null;
  }

  /**
   * Sends one request, which may stall partway or leave its response unread for a while. Returns
   * false if the client is to disconnect at the point that it has reached.
   */
  private static boolean sendRequest(RawClient client, SplittableRandom random, String name)
      throws IOException, InterruptedException {
    if (!pauseAndContinue(random, 0.01)) {
      return false;
    }
    RandomRequest request = RandomRequest.choose(random, List.of(RandomRequest.values()));
    String messages = request.encodeMessages(random, name);
    int splitIndex = random.nextDouble() < 0.1 ? random.nextInt(messages.length()) : 0;
    boolean delaysReading = random.nextDouble() < 0.1;
    client.sendMessages(messages.substring(0, splitIndex));
    if (splitIndex > 0 && !pauseAndContinue(random, 0.2)) {
      return false;
    }
    client.sendMessages(messages.substring(splitIndex));
    if (delaysReading && !pauseAndContinue(random, 0.2)) {
      return false;
    }
    Offenders offenders = NODE.getOffenders();
    Offenders.Response response =
        offenders.readResponse(client, request.name(), request.getExpectedStates());
    if (response.transactionStatus() == 'E') {
      // A failed transaction may still hold memory.
      if (!pauseAndContinue(random, 0.1)) {
        return false;
      }
      client.sendMessages(RandomRequest.ROLLBACK.encodeMessages(random, name));
      offenders.readResponse(client, "ROLLBACK", RandomRequest.ROLLBACK.getExpectedStates());
    }
    return true;
  }

  /** Sleeps for a random time, and then returns false with {@code disconnectProbability}. */
  private static boolean pauseAndContinue(SplittableRandom random, double disconnectProbability)
      throws InterruptedException {
    Thread.sleep(random.nextInt(MAX_PAUSE_MILLIS));
    return random.nextDouble() >= disconnectProbability;
  }
}
