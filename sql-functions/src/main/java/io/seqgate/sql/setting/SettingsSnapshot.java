package io.seqgate.sql.setting;

import io.seqgate.sql.type.TimeZones;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An immutable snapshot of a session's parameter values, so a savepoint needs only one reference.
 * The values that every statement reads are parsed once, by the constructor.
 */
public final class SettingsSnapshot {
  private static final long BASE_BYTES = 128;
  private static final long ENTRY_BYTES = 64;

  static final SettingsSnapshot DEFAULTS = new SettingsSnapshot(Map.of(), Map.of(), null);

  private final Map<String, String> sessionValues;
  private final Map<String, String> localValues;
  private final SettingsSnapshot committed;

  private final boolean readOnly;
  private final int statementTimeoutMillis;
  private final int lockTimeoutMillis;
  private final int transactionTimeoutMillis;
  private final int idleSessionTimeoutMillis;
  private final int idleInTransactionTimeoutMillis;
  private final boolean idleTimeoutExplicit;
  private final long retainedBytes;

  private SettingsSnapshot(
      Map<String, String> sessionValues,
      Map<String, String> localValues,
      @Nullable SettingsSnapshot withoutLocal) {
    this.sessionValues = sessionValues;
    this.localValues = localValues;
    this.committed = withoutLocal == null ? this : withoutLocal;
    readOnly = getValue(ConfigParameter.READ_ONLY).equals("on");
    statementTimeoutMillis = Integer.parseInt(getValue(ConfigParameter.STATEMENT_TIMEOUT));
    lockTimeoutMillis = Integer.parseInt(getValue(ConfigParameter.LOCK_TIMEOUT));
    transactionTimeoutMillis = Integer.parseInt(getValue(ConfigParameter.TRANSACTION_TIMEOUT));
    idleSessionTimeoutMillis = Integer.parseInt(getValue(ConfigParameter.IDLE_SESSION_TIMEOUT));
    idleInTransactionTimeoutMillis =
        Integer.parseInt(getValue(ConfigParameter.IDLE_IN_TRANSACTION_TIMEOUT));
    idleTimeoutExplicit = getExplicitValue(ConfigParameter.IDLE_IN_TRANSACTION_TIMEOUT) != null;
    retainedBytes = BASE_BYTES + estimateBytes(sessionValues) + estimateBytes(localValues);
  }

  public long estimateRetainedBytes() {
    return retainedBytes;
  }

  public String getValue(ConfigParameter parameter) {
    String value = getExplicitValue(parameter);
    if (value != null) {
      return value;
    }
    return parameter.scope() == ConfigParameter.Scope.TRANSACTION
        ? getValue(parameter.getSessionDefault())
        : parameter.defaultValue();
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  public int getStatementTimeoutMillis() {
    return statementTimeoutMillis;
  }

  public int getLockTimeoutMillis() {
    return lockTimeoutMillis;
  }

  public int getTransactionTimeoutMillis() {
    return transactionTimeoutMillis;
  }

  public int getIdleSessionTimeoutMillis() {
    return idleSessionTimeoutMillis;
  }

  /**
   * Returns the idle-in-transaction timeout, or 0 for none. Unless the parameter was set
   * explicitly, it applies only to transactions that hold locks.
   */
  public int getIdleInTransactionTimeoutMillis(boolean holdsLocks) {
    return holdsLocks || idleTimeoutExplicit ? idleInTransactionTimeoutMillis : 0;
  }

  public ZoneId getTimeZone() {
    return TimeZones.parseSetting(getValue(ConfigParameter.TIME_ZONE));
  }

  /** Returns the values that remain after a commit, which exclude those of SET LOCAL. */
  public SettingsSnapshot withoutLocalValues() {
    return committed;
  }

  /** Returns the value that was set explicitly, or null if the parameter has its default. */
  @Nullable String getExplicitValue(ConfigParameter parameter) {
    return localValues.getOrDefault(parameter.key(), sessionValues.get(parameter.key()));
  }

  int countExplicitValues() {
    return sessionValues.size() + localValues.size();
  }

  SettingsSnapshot withLocal(ConfigParameter parameter, String value) {
    return new SettingsSnapshot(sessionValues, copyWith(localValues, parameter, value), committed);
  }

  SettingsSnapshot withSession(ConfigParameter parameter, @Nullable String value) {
    return of(copyWith(sessionValues, parameter, value), copyWith(localValues, parameter, null));
  }

  /**
   * Returns the result of RESET ALL: the values of {@code startupValues}, with the current role and
   * transaction modes preserved.
   */
  SettingsSnapshot resetTo(SettingsSnapshot startupValues) {
    Map<String, String> newSession = new HashMap<>(startupValues.sessionValues);
    Map<String, String> newLocal = new HashMap<>();
    sessionValues.forEach((key, value) -> copyIfPreserved(key, value, newSession));
    localValues.forEach((key, value) -> copyIfPreserved(key, value, newLocal));
    return of(newSession, newLocal);
  }

  private static long estimateBytes(Map<String, String> values) {
    long bytes = 0;
    for (Map.Entry<String, String> entry : values.entrySet()) {
      bytes += ENTRY_BYTES + 2L * (entry.getKey().length() + entry.getValue().length());
    }
    return bytes;
  }

  private static void copyIfPreserved(String key, String value, Map<String, String> target) {
    ConfigParameter parameter = ConfigParameter.requireByName(key);
    if (parameter.scope() != ConfigParameter.Scope.SESSION) {
      target.put(key, value);
    } else if (parameter.isCustom()) {
      target.putIfAbsent(key, "");
    }
  }

  private static SettingsSnapshot of(
      Map<String, String> sessionValues, Map<String, String> localValues) {
    SettingsSnapshot base = new SettingsSnapshot(Map.copyOf(sessionValues), Map.of(), null);
    return localValues.isEmpty()
        ? base
        : new SettingsSnapshot(base.sessionValues, Map.copyOf(localValues), base);
  }

  private static Map<String, String> copyWith(
      Map<String, String> values, ConfigParameter parameter, @Nullable String value) {
    Map<String, String> changed = new HashMap<>(values);
    changed.compute(parameter.key(), (_, _) -> value);
    return changed;
  }
}
