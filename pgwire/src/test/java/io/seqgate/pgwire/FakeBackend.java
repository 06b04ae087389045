package io.seqgate.pgwire;

import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.BindParameters;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.Credential;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.pgwire.backend.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Records the requests that it receives. A query or portal named "wait" stays pending, "fail"
 * fails, and "crash" throws.
 */
final class FakeBackend implements Backend {
  final List<String> requests = new ArrayList<>();
  final List<String> queries = new ArrayList<>();
  CompletableFuture<Credential> credential =
      CompletableFuture.completedFuture(new Credential.Trust());
  ClientInfo client;
  ResponseSink responseSink;

  @Override
  public CompletableFuture<Credential> lookUpCredential(String user, boolean encrypted) {
    return credential;
  }

  @Override
  public Session openSession(ClientInfo clientInfo, ResponseSink sink) {
    client = clientInfo;
    responseSink = sink;
    return new FakeSession(sink);
  }

  private final class FakeSession implements Session {
    private final ResponseSink sink;

    FakeSession(ResponseSink sink) {
      this.sink = sink;
    }

    private void respond(String requestName, String argument) {
      requests.add((requestName + " " + argument).strip());
      switch (argument) {
        case "wait" -> {}
        case "fail" -> sink.failRequest(ErrorFields.of("42601", "failed"));
        case "crash" -> throw new IllegalStateException("a bug");
        default -> sink.completeRequest();
      }
    }

    @Override
    public void start() {
      if (client.database().equals("missing")) {
        sink.failRequest(ErrorFields.of("3D000", "no such database"));
      } else {
        sink.completeRequest();
      }
    }

    @Override
    public void query(String sql) {
      queries.add(sql);
      respond("query", sql);
    }

    @Override
    public void parse(String statement, String sql, List<Integer> parameterTypes) {
      respond("parse", sql);
    }

    @Override
    public void bind(BindParameters bind) {
      respond("bind", bind.statementName());
    }

    @Override
    public void describeStatement(String statement) {
      respond("describe statement", statement);
    }

    @Override
    public void describePortal(String portal) {
      respond("describe portal", portal);
    }

    @Override
    public void execute(String portal, int maxRows) {
      respond("execute", portal);
    }

    @Override
    public void closeStatement(String statement) {
      respond("close statement", statement);
    }

    @Override
    public void closePortal(String portal) {
      respond("close portal", portal);
    }

    @Override
    public void sync() {
      respond("sync", "");
    }

    @Override
    public char prepareReadyForQuery() {
      return 'I';
    }

    @Override
    public void abortTransaction() {
      requests.add("abort");
    }

    @Override
    public void cancel() {
      sink.failRequest(ErrorFields.of("57014", "canceled"));
    }

    @Override
    public void onMemoryRevoked() {
      sink.failRequest(client.memory().newRevocationError());
    }

    @Override
    public void resume() {
      requests.add("resume");
    }

    @Override
    public void onDisconnected() {
      requests.add("disconnected");
    }
  }
}
