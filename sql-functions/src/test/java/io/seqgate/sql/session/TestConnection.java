package io.seqgate.sql.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.seqgate.pgwire.backend.BindParameters;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.ColumnDescription;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.MemoryAccount;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Replaces the protocol layer in tests: it sends requests to a session, and records the responses
 * as lines of text.
 */
final class TestConnection implements ResponseSink {
  volatile boolean backpressured;
  volatile boolean syncNext;
  volatile int queuedRepeatCount;

  final MemoryAccount memory;
  private final Executor eventLoop;
  private final SqlSession session;
  private final List<String> lines = new ArrayList<>();
  private final List<String> row = new ArrayList<>();
  private CompletableFuture<List<String>> responseFuture = new CompletableFuture<>();

  TestConnection(SessionManager sessionManager, ClientInfo client) {
    eventLoop = client.eventLoop();
    memory = client.memory();
    session =
        CompletableFuture.supplyAsync(() -> sessionManager.openSession(client, this), eventLoop)
            .join();
  }

  List<String> start() {
    List<String> responses = sendRequest(SqlSession::start);
    return responses.isEmpty() ? appendStatusReports(responses) : responses;
  }

  List<String> query(String sql) {
    return appendStatusReports(sendRequest(s -> s.query(sql)));
  }

  private List<String> appendStatusReports(List<String> responses) {
    List<String> reported =
        sendRequest(s -> {
          s.prepareReadyForQuery();
          completeRequest();
        });
    return Stream.concat(responses.stream(), reported.stream()).toList();
  }

  List<String> parse(String name, String sql) {
    return sendRequest(s -> s.parse(name, sql, List.of()));
  }

  List<String> bind(String portal, String statement, String... parameters) {
    List<byte[]> values = Stream.of(parameters).map(text -> text.getBytes(UTF_8)).toList();
    return sendRequest(
        s -> s.bind(new BindParameters(portal, statement, values, List.of(), List.of())));
  }

  List<String> execute(String portal, int maxRows) {
    return sendRequest(s -> s.execute(portal, maxRows));
  }

  List<String> sync() {
    return sendRequest(SqlSession::sync);
  }

  List<String> sendRequest(Consumer<SqlSession> request) {
    return startRequest(request).join();
  }

  /** Starts a request, and returns as soon as the session has completed it or has to wait. */
  CompletableFuture<List<String>> startRequest(Consumer<SqlSession> request) {
    CompletableFuture<List<String>> responses = new CompletableFuture<>();
    runOnEventLoop(s -> {
      responseFuture = responses;
      request.accept(s);
    });
    return responses.orTimeout(2, MINUTES);
  }

  void runOnEventLoop(Consumer<SqlSession> action) {
    CompletableFuture.runAsync(() -> action.accept(session), eventLoop).join();
  }

  @Override
  public void completeRequest() {
    List<String> responses = List.copyOf(lines);
    lines.clear();
    responseFuture.complete(responses);
  }

  @Override
  public void failRequest(ErrorFields error) {
    writeNotice("ERROR", error);
    completeRequest();
  }

  @Override
  public void terminate(ErrorFields error) {
    writeNotice("FATAL", error);
    completeRequest();
  }

  @Override
  public void writeNotice(String severity, ErrorFields notice) {
    lines.add(severity + " " + notice.sqlState() + ": " + notice.message());
    Stream.ofNullable(notice.detail())
        .flatMap(String::lines)
        .forEach(l -> lines.add("DETAIL: " + l));
    Stream.ofNullable(notice.hint()).forEach(hint -> lines.add("HINT: " + hint));
  }

  @Override
  public void writeParameterStatus(String name, String value) {
    lines.add("STATUS " + name + "=" + value);
  }

  @Override
  public void writeParameterDescription(List<Integer> typeOids) {
    lines.add("PARAMETERS " + typeOids.stream().map(Type::findByOid).toList());
  }

  @Override
  public void writeRowDescription(List<ColumnDescription> columns, IntPredicate isBinary) {
    lines.add("COLUMNS " + columns.stream().map(ColumnDescription::name).toList());
  }

  @Override
  public void writeNoData() {
    lines.add("NO DATA");
  }

  @Override
  public void beginRow(int columnCount) {
    row.clear();
  }

  @Override
  public void endRow() {
    lines.add(String.join(" | ", row));
  }

  @Override
  public void writeCommandComplete(String tag) {
    lines.add("TAG " + tag);
  }

  @Override
  public void writeCommandComplete(String tag, long rowCount) {
    writeCommandComplete(tag + " " + rowCount);
  }

  @Override
  public void writeEmptyQueryResponse() {
    lines.add("EMPTY");
  }

  @Override
  public void writePortalSuspended() {
    lines.add("SUSPENDED");
  }

  @Override
  public boolean isBackpressured() {
    return backpressured;
  }

  @Override
  public boolean isSyncNext() {
    return syncNext;
  }

  @Override
  public int getQueuedRepeatCount() {
    return queuedRepeatCount;
  }

  @Override
  public void writeNull() {
    row.add("NULL");
  }

  @Override
  public void writeText(String text) {
    row.add(text.isEmpty() ? "''" : text);
  }

  @Override
  public void writeIntegerAsText(long value) {
    row.add(Long.toString(value));
  }

  @Override
  public void writeBinaryInteger(long value, int byteCount) {
    row.add("int" + byteCount + " " + value);
  }

  @Override
  public void writeBytes(byte[] bytes) {
    row.add(HexFormat.of().formatHex(bytes));
  }
}
