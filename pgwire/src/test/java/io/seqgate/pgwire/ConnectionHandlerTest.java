package io.seqgate.pgwire;

import static io.seqgate.pgwire.TestClient.SYNC;
import static io.seqgate.pgwire.TestClient.encodeBind;
import static io.seqgate.pgwire.TestClient.encodeExecute;
import static io.seqgate.pgwire.TestClient.encodeInt32;
import static io.seqgate.pgwire.TestClient.encodeMessage;
import static io.seqgate.pgwire.TestClient.encodeParse;
import static io.seqgate.pgwire.TestClient.encodeQuery;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.seqgate.pgwire.backend.ErrorFields;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionHandlerTest {
  private static final int MESSAGE_BYTES = 1 << 20;

  private final ConnectionRegistry connections =
      new ConnectionRegistry(
          new ProtocolLimits(100, MESSAGE_BYTES, Duration.ofSeconds(30), 8L * MESSAGE_BYTES));
  private final FakeBackend backend = new FakeBackend();
  private final TestClient client = new TestClient(connections, backend).logIn();

  @Test
  void pipelineResponsesUseOneWrite() {
    client.send(
        encodeParse("x"),
        encodeBind(""),
        encodeMessage('D', "P\0"),
        encodeExecute(""),
        encodeMessage('C', "Ss\0"),
        SYNC);

    assertThat(client.channel.outboundMessages()).hasSize(1);
    assertThat(client.readResponseTypes()).isEqualTo("1 2 3 Z");
    assertThat(backend.requests)
        .containsExactly(
            "parse x", "bind", "describe portal", "execute", "close statement s", "sync");
  }

  @Test
  void pendingRequestResponsesUseOneWrite() {
    client.send(encodeBind(""), encodeExecute("wait"), SYNC);
    assertThat(client.channel.outboundMessages()).isEmpty();

    backend.responseSink.completeRequest();

    assertThat(client.channel.outboundMessages()).hasSize(1);
    assertThat(client.readResponseTypes()).isEqualTo("2 Z");
  }

  @Test
  void earlierResponsesAreFlushedWhileLaterRequestIsPending() {
    assertThat(
            client
                .send(encodeQuery("a"), encodeQuery("wait"), encodeQuery("b"))
                .readResponseTypes())
        .isEqualTo("Z");
    assertThat(backend.queries).containsExactly("a", "wait");
  }

  @Test
  void messagesSplitIntoSingleBytesAreDecoded() {
    (encodeParse("x") + SYNC + encodeQuery("y"))
        .chars()
        .forEach(c -> client.send(Character.toString(c)));

    assertThat(client.readResponseTypes()).isEqualTo("1 Z Z");
  }

  @Test
  void flushSendsResponsesWithoutReadyForQuery() {
    assertThat(client.send(encodeParse("x")).readResponseTypes()).isEmpty();
    assertThat(client.send(encodeMessage('H', "")).readResponseTypes()).isEqualTo("1");
  }

  @Test
  void errorIsFlushedAndMessagesAreSkippedUntilSync() {
    assertThat(client.send(encodeParse("fail")).readResponseTypes()).isEqualTo("ERROR:42601");
    assertThat(
            client
                .send(encodeQuery("a"), encodeMessage('C', "S\0"), SYNC, encodeQuery("b"))
                .readResponseTypes())
        .isEqualTo("Z Z");
    assertThat(backend.requests).containsExactly("parse fail", "sync", "query b");
  }

  @Test
  void malformedBodyFailsTransactionButNotConnection() {
    assertThat(client.send(encodeMessage('B', "\0\0\0"), SYNC).readResponseTypes())
        .isEqualTo("ERROR:08P01 Z");
    assertThat(client.send(encodeMessage('Q', "no end")).readResponseTypes())
        .isEqualTo("ERROR:08P01 Z");
    assertThat(client.send(encodeQuery("\u00ff")).readResponseTypes()).isEqualTo("ERROR:22021 Z");
    assertThat(client.send(encodeMessage('F', "")).readResponseTypes()).isEqualTo("ERROR:0A000 Z");
    assertThat(backend.requests).containsExactly("abort", "sync", "abort", "abort", "abort");
  }

  @Test
  void unexpectedCopyMessagesAreIgnored() {
    client.send(
        encodeMessage('d', "1\t2"), encodeMessage('c', ""), encodeMessage('f', "why\0"), SYNC);

    assertThat(client.readResponseTypes()).isEqualTo("Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"?\0\0\0\4", "Q\0\0\0\3", "Q\377\377\377\377", "Q\177\0\0\0"})
  void invalidFramingIsFatal(String bytes) {
    assertThat(client.send(bytes).readResponseTypes()).isEqualTo("FATAL:08P01");
    assertThat(backend.requests).containsExactly("disconnected");
  }

  @Test
  void oversizedMessageIsRejectedByHeaderAndDiscarded() {
    String tooLong = encodeQuery("x".repeat(MESSAGE_BYTES));

    assertThat(client.send(tooLong.substring(0, 9)).readResponseTypes()).isEqualTo("ERROR:54000 Z");
    assertThat(client.send(tooLong.substring(9), encodeQuery("next")).readResponseTypes())
        .isEqualTo("Z");
    assertThat(backend.queries).containsExactly("next");
  }

  @Test
  void incompleteMessageIsRejectedWhenMemoryIsExhausted() {
    String unfinished = "Q" + encodeInt32(MESSAGE_BYTES) + "x".repeat(MESSAGE_BYTES - 10);
    List<TestClient> senders = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      senders.add(new TestClient(connections, backend).logIn().send(unfinished));
    }
    assertThat(client.send(encodeQuery("short")).readResponseTypes()).isEqualTo("Z");

    assertThat(
            senders.stream().map(TestClient::readResponseTypes).filter(types -> !types.isEmpty()))
        .containsExactly("ERROR:53200 Z");
    assertThat(senders)
        .allMatch(sender -> sender.send("xxxxx\0", SYNC).readResponseTypes().endsWith("Z"));
    assertThat(connections.getStatistics().memoryBytes()).isEqualTo(9 * 4096);
  }

  @Test
  void idleLargestConsumerIsDisconnected() {
    backend.client.memory().addBytes(7L * MESSAGE_BYTES);
    TestClient smaller = new TestClient(connections, backend).logIn();

    backend.client.memory().addBytes(MESSAGE_BYTES);

    assertThat(client.readResponseTypes()).isEqualTo("FATAL:53200");
    assertThat(smaller.send(SYNC).readResponseTypes()).isEqualTo("Z");
  }

  @Test
  void busyLargestConsumerIsDisconnectedIfFailingItsRequestReleasesNothing() {
    client.send(encodeQuery("wait"));

    backend.client.memory().addBytes(8L * MESSAGE_BYTES);

    assertThat(client.readResponseTypes()).isEqualTo("ERROR:53200 Z FATAL:53200");
    assertThat(connections.getStatistics().memoryBytes()).isZero();
  }

  @Test
  void messagesBeforeTerminateAreProcessedAfterHalfClose() {
    client.send(encodeQuery("wait"), encodeQuery("b"), encodeMessage('X', ""));
    client.channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);

    backend.responseSink.completeRequest();
    client.channel.advanceTimeBy(1, TimeUnit.SECONDS);

    assertThat(client.readResponseTypes()).isEqualTo("Z Z");
    assertThat(backend.requests).containsExactly("query wait", "query b", "disconnected");
  }

  @Test
  void endOfInputWithoutTerminateDisconnects() {
    client.send(encodeQuery("wait"), encodeQuery("X"));

    client.channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);

    assertThat(client.readResponseTypes()).isEmpty();
    assertThat(backend.requests).containsExactly("query wait", "disconnected");
  }

  @Test
  void inputIsQueuedUpToLimitWhileRequestIsPending() {
    client.send(encodeQuery("wait"), SYNC);
    assertThat(client.channel.config().isAutoRead()).isTrue();

    client.send(SYNC.repeat(20_000));
    assertThat(client.channel.config().isAutoRead()).isFalse();

    backend.responseSink.completeRequest();
    assertThat(client.readMessages()).hasSize(20_002);
    assertThat(client.channel.config().isAutoRead()).isTrue();
  }

  @Test
  void backpressureSuspendsProcessing() {
    setWritable(false);
    client.send(encodeQuery("wait"));
    assertThat(backend.requests).isEmpty();

    setWritable(true);
    assertThat(backend.requests).containsExactly("query wait");

    setWritable(false);
    assertThat(backend.responseSink.isBackpressured()).isTrue();
    setWritable(true);
    assertThat(backend.requests).containsExactly("query wait", "resume");
  }

  @Test
  void disconnectDuringRequestDiscardsLateResponses() {
    client.send(encodeQuery("wait"), encodeQuery("never"));
    backend.responseSink.beginRow(1);
    client.channel.finishAndReleaseAll();
    backend.responseSink.writeIntegerAsText(1);
    backend.responseSink.endRow();
    backend.responseSink.completeRequest();

    assertThat(backend.requests).containsExactly("query wait", "disconnected");
    assertThat(connections.getStatistics().connectionCount()).isZero();
  }

  @Test
  void lookaheadReportsQueuedRepeatsAndSync() {
    String execution = encodeBind("s") + encodeMessage('D', "P\0") + encodeExecute("wait");
    client.send(
        execution,
        execution,
        encodeBind("s"),
        encodeExecute("wait"),
        encodeBind("other"),
        encodeExecute("wait"),
        SYNC);

    for (int repeatCount : new int[] {2, 1, 0}) {
      assertThat(backend.responseSink.getQueuedRepeatCount()).isEqualTo(repeatCount);
      assertThat(backend.responseSink.isSyncNext()).isFalse();
      backend.responseSink.completeRequest();
    }
    assertThat(backend.responseSink.isSyncNext()).isTrue();
  }

  @Test
  void incompleteExecutionIsNotCountedAsRepeat() {
    String execution = encodeBind("s") + encodeExecute("wait");
    client.send(execution, execution.substring(0, execution.length() - 1));

    assertThat(backend.responseSink.getQueuedRepeatCount()).isZero();
  }

  @Test
  void repeatedQueryIsDecodedOnce() {
    client.send(encodeQuery("select 1"), encodeQuery("select 2"), encodeQuery("select 1"));

    assertThat(backend.queries).containsExactly("select 1", "select 2", "select 1");
    assertThat(backend.queries.get(2)).isSameAs(backend.queries.getFirst());
  }

  /** The values on both sides of each change in the count of decimal or binary digits. */
  static LongStream listDecimalBoundaries() {
    return LongStream.concat(
            LongStream.iterate(1, power -> power * 10).limit(19),
            LongStream.range(0, Long.SIZE).map(exponent -> 1L << exponent))
        .flatMap(power -> LongStream.of(power - 1, power, -power));
  }

  @ParameterizedTest
  @MethodSource("listDecimalBoundaries")
  void writeDecimalMatchesLongToString(long value) {
    client.send(encodeQuery("wait"));
    backend.responseSink.beginRow(1);
    backend.responseSink.writeIntegerAsText(value);
    backend.responseSink.endRow();
    backend.responseSink.writeCommandComplete("SELECT", 12);
    backend.responseSink.completeRequest();

    String text = Long.toString(value);
    assertThat(client.readMessages())
        .containsExactly("D\0\1" + encodeInt32(text.length()) + text, "CSELECT 12\0", "ZI");
  }

  @Test
  void connectionsOnOneEventLoopKeepSeparateBuffers() {
    client.send(encodeQuery("wait"));
    var first = backend.responseSink;
    first.beginRow(2);
    first.writeText("a\u00e9");
    assertThat(new TestClient(connections, backend).logIn().send(SYNC).readResponseTypes())
        .isEqualTo("Z");
    first.writeBinaryInteger(-2, 2);
    first.endRow();
    first.completeRequest();

    assertThat(client.readMessages())
        .containsExactly(
            "D\0\2" + encodeInt32(3) + "a\303\251" + encodeInt32(2) + "\377\376", "ZI");
  }

  @Test
  void errorDiscardsUnfinishedRow() {
    client.send(encodeQuery("wait"));
    backend.responseSink.beginRow(2);
    backend.responseSink.writeText("half");
    backend.responseSink.failRequest(ErrorFields.of("22012", "division by zero"));

    assertThat(client.readResponseTypes()).isEqualTo("ERROR:22012 Z");
  }

  @Test
  void shutdownCompletesPendingRequest() {
    client.send(encodeBind(""), encodeExecute("wait"), SYNC, encodeQuery("never"));
    connections.beginShutdown();
    var ended = connections.findHandler(backend.client.processId()).shutDown(false);
    assertThat(client.readResponseTypes()).isEmpty();

    backend.responseSink.completeRequest();

    assertThat(client.readResponseTypes()).isEqualTo("2 Z FATAL:57P01");
    assertThat(ended).isDone();
  }

  @Test
  void sessionExceptionClosesOnlyItsConnection() {
    assertThat(client.send(encodeQuery("crash")).readResponseTypes()).isEqualTo("FATAL:XX000");
    assertThat(new TestClient(connections, backend).logIn().send(SYNC).readResponseTypes())
        .isEqualTo("Z");
  }

  @Test
  void corruptMessagesNeverCauseInternalError() {
    Random random = new Random(1);
    String valid =
        encodeParse("x")
            + encodeBind("s")
            + encodeMessage('D', "P\0")
            + encodeExecute("")
            + SYNC
            + encodeQuery("y");
    for (int i = 0; i < 2000; i++) {
      char[] corrupted = valid.toCharArray();
      corrupted[random.nextInt(corrupted.length)] = (char) random.nextInt(256);
      TestClient fuzzClient = new TestClient(connections, backend).logIn();

      assertThat(fuzzClient.send(new String(corrupted)).readResponseTypes())
          .doesNotContain("XX000");
      fuzzClient.channel.finishAndReleaseAll();
    }
  }

  private void setWritable(boolean writable) {
    client.channel.unsafe().outboundBuffer().setUserDefinedWritability(1, writable);
    client.channel.runPendingTasks();
  }
}
