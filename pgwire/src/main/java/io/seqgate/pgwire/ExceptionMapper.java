package io.seqgate.pgwire;

import io.netty.handler.codec.DecoderException;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.message.SqlStates;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maps an exception that ends a connection to the error that the client receives. */
final class ExceptionMapper {
  private static final Logger LOG = LoggerFactory.getLogger(ExceptionMapper.class);

  private ExceptionMapper() {}

  /** Returns the error to send, or null if none can be sent. Only a bug is logged as an error. */
  static @Nullable ErrorFields toErrorFields(Throwable exception) {
    return switch (exception) {
      case DecoderException _ when exception.getCause() != null ->
          toErrorFields(exception.getCause());
      case ClientErrorException rejection -> rejection.getErrorFields();
      case IOException _ -> {
        LOG.debug("Lost a connection: {}", exception.toString());
        yield null;
      }
      case OutOfMemoryError _ -> {
        LOG.warn("Closed a connection after running out of memory: {}", exception.getMessage());
        yield null;
      }
      default -> {
        LOG.error("Closed a connection after an unexpected error", exception);
        yield ErrorFields.of(
            SqlStates.INTERNAL_ERROR, "internal error; the server's log has the details");
      }
    };
  }
}
