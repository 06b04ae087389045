package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SessionSettings;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds a statement's notices until the event loop sends its next response, because a worker thread
 * cannot write to the client. Confined to the thread that runs the session's statement.
 */
final class NoticeQueue {
  private static final int MAX_NOTICE_COUNT = 10_000;
  private static final long NOTICE_BYTES = 256;

  private record Notice(SessionContext.Severity severity, ErrorFields fields) {}

  private final ResponseSink responseSink;
  private final SessionSettings settings;
  private List<Notice> notices = new ArrayList<>();
  private long retainedBytes;

  NoticeQueue(ResponseSink responseSink, SessionSettings settings) {
    this.responseSink = responseSink;
    this.settings = settings;
  }

  /** Queues a notice, unless {@code client_min_messages} suppresses it or the queue is full. */
  void add(SessionContext.Severity severity, SqlException notice) {
    String minLevel = settings.getValue(ConfigParameter.CLIENT_MIN_MESSAGES);
    boolean suppressed =
        minLevel.equals("error")
            || (minLevel.equals("warning") && severity == SessionContext.Severity.NOTICE);
    if (!suppressed && notices.size() < MAX_NOTICE_COUNT) {
      notices.add(new Notice(severity, ErrorMapper.toErrorFields(notice)));
      retainedBytes +=
          NOTICE_BYTES
              + 2L * (notice.getMessage().length() + String.valueOf(notice.getDetail()).length());
    }
  }

  long estimateRetainedBytes() {
    return retainedBytes;
  }

  /** Sends the queued notices. Only the event loop may call it. */
  void flush() {
    if (!notices.isEmpty()) {
      notices.forEach(notice -> responseSink.writeNotice(notice.severity.name(), notice.fields));
      notices = new ArrayList<>();
      retainedBytes = 0;
    }
  }
}
