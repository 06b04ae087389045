package io.seqgate.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.slf4j.LoggerFactory;

/**
 * Configures Logback to write to standard error. Logback loads it as a service, which starts much
 * faster than an XML configuration.
 */
public final class LogConfigurator extends ContextAwareBase implements Configurator {
  /** The values of {@code --log-level}. */
  public enum Verbosity {
    WARN,
    INFO,
    DEBUG
  }

  private static final String SEQGATE_LOGGER = "io.seqgate";
  private static final String RATIS_LOGGER = "org.apache.ratis";

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(context);
    encoder.setCharset(UTF_8);
    encoder.setLayout(new OneLineLayout());
    encoder.start();

    var console = new ConsoleAppender<ILoggingEvent>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.start();

    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(console);
    root.setLevel(Level.WARN);
    // Ratis logs a warning at every retry. The store logs the events that matter to an operator.
    context.getLogger(RATIS_LOGGER).setLevel(Level.OFF);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  public static void setVerbosity(Verbosity verbosity) {
    ((Logger) LoggerFactory.getLogger(SEQGATE_LOGGER)).setLevel(Level.toLevel(verbosity.name()));
    if (verbosity == Verbosity.DEBUG) {
      ((Logger) LoggerFactory.getLogger(RATIS_LOGGER)).setLevel(Level.INFO);
    }
  }
}
