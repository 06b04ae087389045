package io.seqgate.sql.type;

import java.time.Instant;
import java.time.ZoneId;

/** The session state on which parsing, formatting and casting a value may depend. */
public interface TypeEnvironment {
  ZoneId getTimeZone();

  Instant getTransactionStart();

  /**
   * Returns the OID of the object that {@code name} denotes.
   *
   * @param type an OID alias type, such as regclass
   * @throws io.seqgate.sql.error.SqlException if the object does not exist
   */
  long resolveOid(Type type, String name);

  /**
   * Returns the name of the object, or {@code oid} in decimal digits if no such object exists.
   *
   * @param type an OID alias type, such as regclass
   */
  String formatOid(Type type, long oid);
}
