package io.seqgate.gateway.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Formats an event as time, level and message. Messages contain names from clients, so control
 * characters are escaped to prevent forged log lines.
 */
final class OneLineLayout extends LayoutBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  @Override
  public String doLayout(ILoggingEvent event) {
    StringBuilder line = new StringBuilder(TIME.format(event.getInstant()));
    line.append(' ').append(event.getLevel()).append(' ');
    line.append(escapeControls(event.getFormattedMessage()));
    if (event.getThrowableProxy() != null) {
      ThrowableProxyUtil.asString(event.getThrowableProxy())
          .lines()
          .forEach(frame -> line.append("\n  ").append(escapeControls(frame.strip())));
    }
    return line.append('\n').toString();
  }

  private static String escapeControls(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(control ->
            Matcher.quoteReplacement("\\x%02x".formatted(control.group().codePointAt(0))));
  }
}
