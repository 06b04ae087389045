package io.seqgate.tests.load;

import static io.seqgate.tests.protocol.RawClient.SYNC;
import static io.seqgate.tests.protocol.RawClient.encodeBind;
import static io.seqgate.tests.protocol.RawClient.encodeExecute;
import static io.seqgate.tests.protocol.RawClient.encodeParse;
import static io.seqgate.tests.protocol.RawClient.encodeParseBindExecute;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A pool whose connections each call {@code nextval} on 10,000 sequences, and then stay idle. */
@Tag("slow")
class ConnectionPoolIT {
  @RegisterExtension static final LoadTestNode NODE = new LoadTestNode(LoadTestNode.SMALL_HEAP);

  private static final int CONNECTION_COUNT = Integer.getInteger("load.connections", 100);
  private static final int SEQUENCE_COUNT = 10_000;
  private static final int BATCH_SIZE = 500;
  private static final int ACTIVE_CONNECTION_COUNT = 20;

  /** A connection, and the sum and the last of the values that it received. */
  private record PooledConnection(RawClient client, long valueSum, long lastValue) {}

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void idleConnectionsThatUsedManySequencesGetNoError()
      throws IOException, InterruptedException, ExecutionException {
    NODE.execute(
        "SELECT count(*) FROM generate_series(0, %d) n, create_sequence('pooled' || n)"
            .formatted(SEQUENCE_COUNT - 1));
    List<Future<PooledConnection>> pool = new ArrayList<>();
    try (ExecutorService executor = Executors.newFixedThreadPool(ACTIVE_CONNECTION_COUNT)) {
      for (int i = 0; i < CONNECTION_COUNT; i++) {
        int connectionIndex = i;
        pool.add(executor.submit(() -> useAllSequences(connectionIndex)));
      }
    }

    NODE.awaitWellBehavedCalls(3);
    long valueSum = 0;
    for (Future<PooledConnection> future : pool) {
      PooledConnection connection = future.get();
      valueSum += connection.valueSum();
      assertThat(connection.client().sendQuery("SELECT lastval()"))
          .contains("D(" + connection.lastValue() + ")");
    }
    // Each sequence has issued the values from 1 to CONNECTION_COUNT.
    assertThat(valueSum)
        .isEqualTo((long) SEQUENCE_COUNT * CONNECTION_COUNT * (CONNECTION_COUNT + 1) / 2);
  }

  /** Connections start at different batches, so that their first reservations share commits. */
  private static PooledConnection useAllSequences(int connectionIndex) throws IOException {
    RawClient client = NODE.getOffenders().connect();
    assertThat(client.sendWithSync(encodeParse("next", "SELECT nextval($1)"))).isEqualTo("1 Z(I)");
    long valueSum = 0;
    long value = 0;
    for (int batchIndex = 0; batchIndex < SEQUENCE_COUNT / BATCH_SIZE; batchIndex++) {
      int firstIndex = (connectionIndex + batchIndex) * BATCH_SIZE % SEQUENCE_COUNT;
      client.sendMessages(encodeBatch(connectionIndex, firstIndex), SYNC);
      for (String message = client.readMessage();
          !message.startsWith("Z");
          message = client.readMessage()) {
        if (message.startsWith("D")) {
          value = Long.parseLong(message, 2, message.length() - 1, 10);
          valueSum += value;
        } else if (message.startsWith("E") || message.equals("closed")) {
          throw new AssertionError(
              "connection %d got %s %s"
                  .formatted(connectionIndex, message, client.describeLastError()));
        }
      }
    }
    return new PooledConnection(client, valueSum, value);
  }

  /**
   * Names the sequences in the query text, in a parameter, or in an expression. Each form fills
   * other caches, and the cheapest is the most frequent.
   */
  private static String encodeBatch(int connectionIndex, int firstIndex) {
    if (connectionIndex % 20 > 4) {
      return encodeParseBindExecute(
          "SELECT nextval('pooled' || n) FROM generate_series($1::int, $2::int) n",
          "" + firstIndex,
          "" + (firstIndex + BATCH_SIZE - 1));
    }
    StringBuilder messages = new StringBuilder();
    for (int i = firstIndex; i < firstIndex + BATCH_SIZE; i++) {
      messages.append(
          connectionIndex % 20 == 0
              ? encodeParseBindExecute("SELECT nextval('pooled" + i + "')")
              : encodeBind("", "next", "pooled" + i) + encodeExecute("", 0));
    }
    return messages.toString();
  }
}
