package io.seqgate.client.hibernate;

import io.seqgate.client.IdSource;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.function.LongFunction;
import javax.sql.DataSource;
import org.hibernate.MappingException;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.EventType;
import org.hibernate.generator.EventTypeSets;
import org.hibernate.generator.GeneratorCreationContext;

/**
 * The generator that implements {@link SeqgateId}. Its constants are the names of its Hibernate
 * settings.
 */
public final class SeqgateIdGenerator implements BeforeExecutionGenerator {
  /** A {@link DataSource} object for Seqgate. Set either this or {@link #URL}. */
  public static final String DATA_SOURCE = "seqgate.data_source";

  /** A JDBC URL that lists Seqgate's nodes. */
  public static final String URL = "seqgate.url";

  public static final String USER = "seqgate.user";
  public static final String PASSWORD = "seqgate.password";

  /** The maximum time that an insert waits for Seqgate, in milliseconds. */
  public static final String TIMEOUT_MILLIS = "seqgate.timeout_ms";

  private static final long serialVersionUID = 1;

  private final transient IdSource idSource;
  private final transient LongFunction<Object> toIdType;

  /** Called by Hibernate, once for each annotated ID. */
  public SeqgateIdGenerator(SeqgateId annotation, GeneratorCreationContext context) {
    Map<String, Object> settings =
        context.getServiceRegistry().requireService(ConfigurationService.class).getSettings();
    IdSource.Builder builder =
        IdSource.builder(createConnectionFactory(settings), annotation.value());
    if (annotation.rangeSize() != 0) {
      builder.rangeSize(annotation.rangeSize());
    }
    Object timeout = settings.get(TIMEOUT_MILLIS);
    if (timeout != null) {
      builder.timeout(Duration.ofMillis(Long.parseLong(timeout.toString().strip())));
    }
    idSource = builder.build();
    toIdType = getIdConverter(context.getType().getReturnedClass());
  }

  @Override
  public Object generate(
      SharedSessionContractImplementor session, Object owner, Object current, EventType event) {
    return toIdType.apply(idSource.next());
  }

  @Override
  public EnumSet<EventType> getEventTypes() {
    return EventTypeSets.INSERT_ONLY;
  }

  private static IdSource.Connections createConnectionFactory(Map<String, Object> settings) {
    if (settings.get(DATA_SOURCE) instanceof DataSource dataSource) {
      return dataSource::getConnection;
    }
    if (settings.get(URL) instanceof String url) {
      String user = (String) settings.get(USER);
      String password = (String) settings.get(PASSWORD);
      return () -> DriverManager.getConnection(url, user, password);
    }
    throw new MappingException(
        "@SeqgateId needs the Hibernate setting %s (a JDBC URL) or %s (a DataSource)"
            .formatted(URL, DATA_SOURCE));
  }

  private static LongFunction<Object> getIdConverter(Class<?> type) {
    if (type == Long.class) {
      return Long::valueOf;
    }
    if (type == Integer.class) {
      return Math::toIntExact;
    }
    throw new MappingException("@SeqgateId needs a long or int ID, not " + type.getName());
  }
}
