package io.seqgate.sql.setting;

import static io.seqgate.sql.setting.IntegerType.KILOBYTES;
import static io.seqgate.sql.setting.IntegerType.TIMEOUT;
import static io.seqgate.sql.setting.IntegerType.ofRange;
import static io.seqgate.sql.setting.ParameterType.ofEnum;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.StoreSetting;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a configuration parameter, and the registry of all built-in parameters.
 *
 * @param key the name in lower case
 */
public record ConfigParameter(
    String name, String key, ParameterType type, String defaultValue, Scope scope) {
  /**
   * The PostgreSQL version whose behaviour Seqgate follows. Clients choose their catalog queries by
   * it.
   */
  public static final String POSTGRESQL_VERSION = "18.0";

  private static final Map<String, ConfigParameter> BY_KEY = new TreeMap<>();
  private static final Pattern CUSTOM_NAME =
      Pattern.compile("(?!seqgate\\.)[\\p{L}_][\\p{L}\\w$]*+(?:\\.[\\p{L}_][\\p{L}\\w$]*+)++");

  private static final ParameterType TEXT = new ParameterType.StringType(text -> text);
  private static final ParameterType BOOL = new ParameterType.BooleanType();
  private static final ParameterType ISOLATION =
      ofEnum("serializable", "repeatable read", "read committed", "read uncommitted");
  private static final ParameterType MESSAGE_LEVEL =
      ofEnum(
          "debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice",
          "warning", "error");

  public static final ConfigParameter APPLICATION_NAME =
      defineSession(
          "application_name",
          new ParameterType.StringType(ParameterParsers::parseApplicationName),
          "");
  public static final ConfigParameter SEARCH_PATH =
      defineSession(
          "search_path", new ParameterType.ListType(true, (text, _) -> text), "\"$user\", public");
  public static final ConfigParameter TIME_ZONE =
      defineSession(
          "TimeZone", new ParameterType.StringType(ParameterParsers::parseTimeZone), "UTC");
  public static final ConfigParameter CLIENT_MIN_MESSAGES =
      defineSession("client_min_messages", MESSAGE_LEVEL, "notice");
  public static final ConfigParameter SCRAM_ITERATIONS =
      defineSession("scram_iterations", ofRange(4096, 1_000_000), "4096");

  static final ConfigParameter STATEMENT_TIMEOUT = defineSession("statement_timeout", TIMEOUT, "0");
  static final ConfigParameter LOCK_TIMEOUT = defineSession("lock_timeout", TIMEOUT, "0");
  static final ConfigParameter TRANSACTION_TIMEOUT =
      defineSession("transaction_timeout", TIMEOUT, "0");
  static final ConfigParameter IDLE_SESSION_TIMEOUT =
      defineSession("idle_session_timeout", TIMEOUT, "0");
  static final ConfigParameter IDLE_IN_TRANSACTION_TIMEOUT =
      defineSession("idle_in_transaction_session_timeout", TIMEOUT, "60000");

  public static final ConfigParameter READ_ONLY =
      defineTransactionMode("transaction_read_only", BOOL, "off");
  public static final ConfigParameter ISOLATION_LEVEL =
      defineTransactionMode("transaction_isolation", ISOLATION, "read committed");
  public static final ConfigParameter DEFERRABLE =
      defineTransactionMode("transaction_deferrable", BOOL, "off");

  public static final ConfigParameter ROLE = define("role", TEXT, "none", Scope.ROLE);
  public static final ConfigParameter SESSION_AUTHORIZATION =
      define("session_authorization", TEXT, "", Scope.ROLE);
  public static final ConfigParameter IS_SUPERUSER = defineFixed("is_superuser", BOOL, "off");
  public static final ConfigParameter SERVER_VERSION =
      defineFixed("server_version", TEXT, POSTGRESQL_VERSION);
  public static final ConfigParameter SEQGATE_VERSION = defineFixed("seqgate.version", TEXT, "");

  static {
    defineReplicated(StoreSetting.BLOCK_SIZE, ofRange(1, Integer.MAX_VALUE));
    defineReplicated(
        StoreSetting.KEY_RETENTION_MILLIS,
        IntegerType.ofMillis(1, Duration.ofDays(36_500).toMillis()));
    defineReplicated(StoreSetting.MAX_KEYS, ofRange(1, Long.MAX_VALUE));
    defineReplicated(StoreSetting.AUTO_CREATE_COUNTERS, BOOL);
    defineSession(
        "client_encoding", new ParameterType.StringType(ParameterParsers::parseEncoding), "UTF8");

    // These are accepted and shown for compatibility with clients that set them. They have no
    // effect.
    defineSession(
        "DateStyle",
        new ParameterType.ListType(false, ParameterParsers::parseDateStyle),
        "ISO, MDY");
    defineSession(
        "IntervalStyle",
        ofEnum("postgres", "postgres_verbose", "sql_standard", "iso_8601"),
        "postgres");
    defineSession("backslash_quote", ofEnum("safe_encoding", "on", "off"), "safe_encoding");
    defineSession("bytea_output", ofEnum("escape", "hex"), "hex");
    defineSession("check_function_bodies", BOOL, "on");
    defineSession("client_connection_check_interval", TIMEOUT, "0");
    defineSession("deadlock_timeout", TIMEOUT, "1000");
    defineSession("default_table_access_method", TEXT, "heap");
    defineSession("default_tablespace", TEXT, "");
    defineSession("default_with_oids", BOOL, "off");
    defineSession("enable_nestloop", BOOL, "on");
    defineSession("enable_seqscan", BOOL, "on");
    defineSession("escape_string_warning", BOOL, "on");
    defineSession("extra_float_digits", ofRange(-15, 3), "1");
    defineSession("geqo", BOOL, "on");
    defineSession("jit", BOOL, "on");
    defineSession("lc_messages", TEXT, "C");
    defineSession("lc_monetary", TEXT, "C");
    defineSession("lc_numeric", TEXT, "C");
    defineSession("lc_time", TEXT, "C");
    defineSession("maintenance_work_mem", KILOBYTES, "65536");
    defineSession("max_parallel_workers_per_gather", ofRange(0, 1024), "0");
    defineSession("password_encryption", ofEnum("scram-sha-256"), "scram-sha-256");
    defineSession(
        "plan_cache_mode", ofEnum("auto", "force_generic_plan", "force_custom_plan"), "auto");
    defineSession("restrict_nonsystem_relation_kind", TEXT, "");
    defineSession("row_security", BOOL, "on");
    defineSession("session_replication_role", ofEnum("origin", "replica", "local"), "origin");
    defineSession("ssl_renegotiation_limit", ofRange(0, 0), "0");
    defineSession("standard_conforming_strings", ofEnum("on"), "on");
    defineSession("synchronize_seqscans", BOOL, "on");
    defineSession(
        "synchronous_commit", ofEnum("local", "remote_write", "remote_apply", "on", "off"), "on");
    defineSession("tcp_keepalives_count", ofRange(0, Integer.MAX_VALUE), "0");
    defineSession("tcp_keepalives_idle", TIMEOUT, "0");
    defineSession("tcp_keepalives_interval", TIMEOUT, "0");
    defineSession("tcp_user_timeout", TIMEOUT, "0");
    defineSession("work_mem", KILOBYTES, "4096");
    defineSession("xmloption", ofEnum("content", "document"), "content");

    defineFixed("block_size", "8192");
    defineFixed("in_hot_standby", BOOL, "off");
    defineFixed("integer_datetimes", BOOL, "on");
    defineFixed("max_function_args", "100");
    defineFixed("max_identifier_length", Integer.toString(EntryName.MAX_BYTES));
    defineFixed("max_index_keys", "32");
    defineFixed("max_prepared_transactions", "0");
    defineFixed("server_encoding", TEXT, "UTF8");
    defineFixed("server_version_num", "180000");
  }

  /**
   * The parameters that are reported in a ParameterStatus message at startup and after each change.
   */
  static final List<ConfigParameter> REPORTED =
      List.of(
          requireByName("in_hot_standby"),
          requireByName("integer_datetimes"),
          TIME_ZONE,
          requireByName("IntervalStyle"),
          SEARCH_PATH,
          IS_SUPERUSER,
          APPLICATION_NAME,
          requireByName("default_transaction_read_only"),
          SCRAM_ITERATIONS,
          requireByName("DateStyle"),
          requireByName("standard_conforming_strings"),
          SESSION_AUTHORIZATION,
          requireByName("client_encoding"),
          SERVER_VERSION,
          requireByName("server_encoding"));

  /** How a parameter can be changed, and how long a change lasts. */
  enum Scope {
    SESSION,
    /**
     * Lasts for one transaction, and starts at the value of the parameter with the prefix {@code
     * default_}.
     */
    TRANSACTION,
    /** Names a role, which the session must be authorized to assume. */
    ROLE,
    /** Replicated in the store, and changed by ALTER SYSTEM. */
    REPLICATED,
    FIXED
  }

  /**
   * Finds a parameter by its case-insensitive name. An unknown name that contains a dot is a custom
   * parameter, which an application may set to any text.
   */
  public static @Nullable ConfigParameter findByName(String name) {
    String key = name.toLowerCase(Locale.ROOT);
    ConfigParameter builtIn = BY_KEY.get(key);
    return builtIn == null && CUSTOM_NAME.matcher(key).matches()
        ? new ConfigParameter(key, key, TEXT, "", Scope.SESSION)
        : builtIn;
  }

  public static ConfigParameter requireByName(String name) {
    ConfigParameter parameter = findByName(name);
    if (parameter == null) {
      throw newUnrecognizedError(name);
    }
    return parameter;
  }

  static SqlException newUnrecognizedError(String name) {
    return new SqlException(
        SqlState.UNDEFINED_OBJECT, "unrecognized configuration parameter \"" + name + "\"");
  }

  /** Joins the comma-separated arguments of SET into one value. */
  public String joinArguments(List<String> values) {
    return type.joinArguments(name, values);
  }

  /** Validates {@code text} and returns its canonical form. */
  public String parseValue(String text) {
    return type.parse(name, text, defaultValue);
  }

  /** Returns this parameter, or throws if its scope is not the session. */
  public ConfigParameter requireSessionScope() {
    if (scope == Scope.SESSION) {
      return this;
    }
    SqlException error =
        new SqlException(
            SqlState.CANT_CHANGE_RUNTIME_PARAM, "parameter \"" + name + "\" cannot be changed");
    throw scope == Scope.REPLICATED
        ? error.withHint("It applies to the whole cluster. Use ALTER SYSTEM SET.")
        : error;
  }

  /** Returns the store's setting that this parameter exposes, or null if it is not replicated. */
  public @Nullable StoreSetting getStoreSetting() {
    return Arrays.stream(StoreSetting.values())
        .filter(setting -> toParameterName(setting).equals(name))
        .findAny()
        .orElse(null);
  }

  /**
   * Returns the parameter from which a new transaction takes the value of this transaction mode.
   */
  public ConfigParameter getSessionDefault() {
    return Objects.requireNonNull(BY_KEY.get("default_" + key));
  }

  static Collection<ConfigParameter> listAll() {
    return BY_KEY.values();
  }

  boolean isCustom() {
    return !BY_KEY.containsKey(key);
  }

  private static ConfigParameter define(
      String name, ParameterType type, String defaultValue, Scope scope) {
    var parameter =
        new ConfigParameter(name, name.toLowerCase(Locale.ROOT), type, defaultValue, scope);
    BY_KEY.put(parameter.key, parameter);
    return parameter;
  }

  private static ConfigParameter defineSession(
      String name, ParameterType type, String defaultValue) {
    return define(name, type, defaultValue, Scope.SESSION);
  }

  private static ConfigParameter defineTransactionMode(
      String name, ParameterType type, String defaultValue) {
    defineSession("default_" + name, type, defaultValue);
    return define(name, type, defaultValue, Scope.TRANSACTION);
  }

  private static ConfigParameter defineFixed(String name, ParameterType type, String value) {
    return define(name, type, value, Scope.FIXED);
  }

  private static ConfigParameter defineFixed(String name, String number) {
    return defineFixed(name, ofRange(Long.parseLong(number), Long.parseLong(number)), number);
  }

  private static ConfigParameter defineReplicated(StoreSetting setting, ParameterType type) {
    return define(toParameterName(setting), type, setting.getDefaultText(), Scope.REPLICATED);
  }

  private static String toParameterName(StoreSetting setting) {
    return "seqgate." + setting.getEntryName().text();
  }
}
