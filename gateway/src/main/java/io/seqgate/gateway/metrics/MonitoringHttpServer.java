package io.seqgate.gateway.metrics;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code /metrics}, {@code /health} and {@code /ready}, on threads that SQL clients do not
 * use.
 */
public final class MonitoringHttpServer implements AutoCloseable {
  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

  private final Metrics metrics;
  private final Supplier<@Nullable String> outageReason;
  private final HttpServer server;
  private final ExecutorService executor = Executors.newCachedThreadPool();

  /** {@code outageReason} supplies why the node does not serve, or null while it does. */
  public MonitoringHttpServer(
      InetSocketAddress address, Metrics metrics, Supplier<@Nullable String> outageReason)
      throws IOException {
    this.metrics = metrics;
    this.outageReason = outageReason;
    // The JDK's server reads its limits only from system properties. They also bound the thread
    // count.
    System.setProperty("jdk.httpserver.maxConnections", "64");
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    System.setProperty("sun.net.httpserver.maxRspTime", "60");
    server = HttpServer.create(address, 0);
    server.setExecutor(executor);
    server.createContext("/", this::handleRequest);
    server.start();
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!exchange.getRequestMethod().matches("GET|HEAD")) {
        exchange.getResponseHeaders().set("Allow", "GET, HEAD");
        sendLine(exchange, HTTP_BAD_METHOD, "only GET and HEAD are allowed");
        return;
      }
      switch (exchange.getRequestURI().getPath()) {
        case "/metrics" -> {
          var body = new ByteArrayOutputStream();
          PrometheusTextFormatWriter.create().write(body, metrics.scrape());
          sendResponse(
              exchange, HTTP_OK, PrometheusTextFormatWriter.CONTENT_TYPE, body.toByteArray());
        }
        case "/health" -> sendLine(exchange, HTTP_OK, "alive");
        case "/ready" -> {
          String reason = outageReason.get();
          if (reason == null) {
            sendLine(exchange, HTTP_OK, "ready");
          } else {
            sendLine(exchange, HTTP_UNAVAILABLE, "not ready: " + reason);
          }
        }
        default -> sendLine(exchange, HTTP_NOT_FOUND, "try /metrics, /health or /ready");
      }
    }
  }

  private static void sendLine(HttpExchange exchange, int status, String line) throws IOException {
    sendResponse(exchange, status, PLAIN_TEXT, (line + "\n").getBytes(UTF_8));
  }

  private static void sendResponse(
      HttpExchange exchange, int status, String contentType, byte[] body) throws IOException {
    boolean head = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", contentType);
    exchange.sendResponseHeaders(status, head ? -1 : body.length);
    if (!head) {
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    executor.shutdown();
  }
}
