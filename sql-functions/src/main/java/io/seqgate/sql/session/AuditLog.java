package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ClientInfo;
import java.util.ArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a session's audit log. A transactional change is logged only once it has committed.
 * Confined to the thread that runs the session's statement.
 */
final class AuditLog {
  private static final Logger LOG = LoggerFactory.getLogger("io.seqgate.audit");

  private final ClientInfo client;
  private final ArrayList<String> uncommittedActions = new ArrayList<>();
  private long retainedBytes;

  AuditLog(ClientInfo client) {
    this.client = client;
  }

  void log(String action) {
    LOG.info("User {} at {} {}", client.user(), client.address(), action);
  }

  void logOnCommit(String action) {
    uncommittedActions.add(action);
    retainedBytes += estimateBytes(action);
  }

  long estimateRetainedBytes() {
    return retainedBytes;
  }

  int size() {
    return uncommittedActions.size();
  }

  void truncate(int size) {
    while (uncommittedActions.size() > size) {
      retainedBytes -= estimateBytes(uncommittedActions.removeLast());
    }
    if (size == 0) {
      uncommittedActions.trimToSize();
    }
  }

  void flush() {
    if (!uncommittedActions.isEmpty()) {
      uncommittedActions.forEach(this::log);
      truncate(0);
    }
  }

  private static long estimateBytes(String action) {
    return 48 + 2L * action.length();
  }
}
