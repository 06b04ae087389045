package io.seqgate.sql.setting;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The parameter values of one session. Confined to the thread that is running the session's current
 * statement.
 */
public final class SessionSettings {
  private static final int MAX_SETTING_COUNT = 250;
  private static final int MAX_VALUE_LENGTH = 8192;

  /** The transaction modes that BEGIN and SET TRANSACTION can set. */
  public static final List<ConfigParameter> TRANSACTION_MODES =
      List.of(
          ConfigParameter.READ_ONLY, ConfigParameter.ISOLATION_LEVEL, ConfigParameter.DEFERRABLE);

  /** The callbacks through which the settings access their session. */
  public interface SessionCallbacks {
    /**
     * Returns the value of a parameter that the store or the server supplies, or null for any other
     * parameter.
     */
    @Nullable String getExternalValue(ConfigParameter parameter);

    /**
     * Checks that {@code parameter}, which is {@code role} or {@code session_authorization}, may be
     * set to {@code roleName}, and returns that role's id.
     */
    long authorizeRole(ConfigParameter parameter, String roleName);

    /**
     * Throws if the transaction has progressed too far for {@code mode} to change to {@code value}.
     */
    void checkModeChange(ConfigParameter mode, String value);
  }

  /** A row of {@code pg_settings}. */
  public record Row(
      String name,
      String setting,
      @Nullable String unit,
      String context,
      String type,
      String source,
      @Nullable String min,
      @Nullable String max,
      @Nullable List<String> enumValues,
      String bootValue,
      String resetValue) {}

  private final SessionCallbacks callbacks;
  private SettingsSnapshot startupValues = SettingsSnapshot.DEFAULTS;
  private SettingsSnapshot values = SettingsSnapshot.DEFAULTS;
  private final @Nullable String[] reportedValues = new String[ConfigParameter.REPORTED.size()];

  public SessionSettings(SessionCallbacks callbacks) {
    this.callbacks = callbacks;
  }

  public SettingsSnapshot getSnapshot() {
    return values;
  }

  /** Returns the values at the end of session startup. */
  public SettingsSnapshot getStartupSnapshot() {
    return startupValues;
  }

  public void restoreSnapshot(SettingsSnapshot snapshot) {
    values = snapshot;
  }

  /** Makes the current values the ones that RESET restores. */
  public void finishStartup() {
    values = values.withoutLocalValues();
    startupValues = values;
  }

  /** Returns the canonical value of {@code parameter}, in its base unit. */
  public String getValue(ConfigParameter parameter) {
    String value = callbacks.getExternalValue(parameter);
    return value == null ? values.getValue(parameter) : value;
  }

  /** Returns the value as SHOW prints it, or null if there is no parameter called {@code name}. */
  public @Nullable String showValue(String name) {
    ConfigParameter parameter = ConfigParameter.findByName(name);
    return parameter == null || (parameter.isCustom() && values.getExplicitValue(parameter) == null)
        ? null
        : parameter.type().formatValue(getValue(parameter));
  }

  /**
   * Returns the value as SHOW prints it, or throws if there is no parameter called {@code name}.
   */
  public String showRequiredValue(String name) {
    String value = showValue(name);
    if (value == null) {
      throw ConfigParameter.newUnrecognizedError(name);
    }
    return value;
  }

  /**
   * Sets {@code parameter}, or resets it if {@code text} is null. {@code local} is true for SET
   * LOCAL.
   */
  public void setValue(ConfigParameter parameter, @Nullable String text, boolean local) {
    String value =
        text == null ? startupValues.getExplicitValue(parameter) : parseValue(parameter, text);
    switch (parameter.scope()) {
      case TRANSACTION -> {
        String mode = value == null ? values.getValue(parameter.getSessionDefault()) : value;
        if (!mode.equals(values.getValue(parameter))) {
          callbacks.checkModeChange(parameter, mode);
          values = values.withLocal(parameter, mode);
        }
      }
      case ROLE -> {
        if (parameter.equals(ConfigParameter.SESSION_AUTHORIZATION)) {
          putValue(ConfigParameter.ROLE, null, local);
        }
        putValue(parameter, value, local);
      }
      case SESSION, REPLICATED, FIXED -> putValue(parameter.requireSessionScope(), value, local);
    }
  }

  public void resetAll() {
    if (!values.equals(startupValues)) {
      replaceValues(values.resetTo(startupValues));
    }
  }

  /**
   * Passes to {@code listener} the name and value of each reported parameter that has changed since
   * the previous call.
   */
  public void reportChanges(BiConsumer<String, String> listener) {
    for (int i = 0; i < reportedValues.length; i++) {
      ConfigParameter parameter = ConfigParameter.REPORTED.get(i);
      String value = getValue(parameter);
      if (!value.equals(reportedValues[i])) {
        reportedValues[i] = value;
        listener.accept(parameter.name(), value);
      }
    }
  }

  /**
   * Lists the rows of {@code pg_settings} by name. As in PostgreSQL, the parameters that identify
   * the session's role are omitted.
   */
  public List<Row> listRows() {
    return ConfigParameter.listAll().stream()
        .filter(parameter ->
            parameter.scope() != ConfigParameter.Scope.ROLE
                && !parameter.equals(ConfigParameter.IS_SUPERUSER))
        .map(this::toRow)
        .toList();
  }

  private String parseValue(ConfigParameter parameter, String text) {
    if (parameter.name().length() + text.length() > MAX_VALUE_LENGTH
        || (parameter.isCustom() && values.countExplicitValues() >= MAX_SETTING_COUNT)) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "cannot set parameter: a session can have at most %d settings of at most %d characters each"
              .formatted(MAX_SETTING_COUNT, MAX_VALUE_LENGTH));
    }
    if (parameter.scope() == ConfigParameter.Scope.ROLE && !text.equals(parameter.defaultValue())) {
      // Store the role's id, so that the session does not switch to another role that later takes
      // the same name.
      return Long.toString(callbacks.authorizeRole(parameter, text));
    }
    return parameter.type().parse(parameter.name(), text, values.getValue(parameter));
  }

  private void putValue(ConfigParameter parameter, @Nullable String value, boolean local) {
    // A custom parameter remains defined after the transaction of its SET LOCAL has ended.
    if (local && parameter.isCustom() && values.getExplicitValue(parameter) == null) {
      putValue(parameter, null, false);
    }
    String storedValue =
        value == null && (local || parameter.isCustom()) ? parameter.defaultValue() : value;
    replaceValues(
        local && storedValue != null
            ? values.withLocal(parameter, storedValue)
            : values.withSession(parameter, storedValue));
  }

  /**
   * Replaces the values but preserves the current transaction's modes, because a new default
   * applies only from the next transaction.
   */
  private void replaceValues(SettingsSnapshot newValues) {
    SettingsSnapshot previous = values;
    values = newValues;
    for (ConfigParameter mode : TRANSACTION_MODES) {
      if (!values.getValue(mode).equals(previous.getValue(mode))) {
        values = values.withLocal(mode, previous.getValue(mode));
      }
    }
  }

  private Row toRow(ConfigParameter parameter) {
    String value = getValue(parameter);
    IntegerType integerType = parameter.type() instanceof IntegerType type ? type : null;
    boolean isSessionValue = callbacks.getExternalValue(parameter) == null;
    String resetValue = isSessionValue ? startupValues.getValue(parameter) : value;
    String source =
        !isSessionValue ? "configuration file" : value.equals(resetValue) ? "client" : "session";
    return new Row(
        parameter.name(),
        value,
        integerType == null || integerType.units().isEmpty() ? null : integerType.getBaseUnit(),
        switch (parameter.scope()) {
          case FIXED -> "internal";
          case REPLICATED -> "sighup";
          case SESSION, TRANSACTION, ROLE -> "user";
        },
        parameter.type().getTypeName(),
        value.equals(parameter.defaultValue()) ? "default" : source,
        integerType == null ? null : Long.toString(integerType.min()),
        integerType == null ? null : Long.toString(integerType.max()),
        parameter.type() instanceof ParameterType.EnumType enumType ? enumType.values() : null,
        parameter.defaultValue(),
        resetValue);
  }
}
