package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.PreparedStatementInfo;
import io.seqgate.sql.context.SessionActivity;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system relations that describe the current session and the other sessions on this node. */
final class SessionTables {
  private record LockRow(SessionActivity activity, EntryName name, boolean granted) {}

  private SessionTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(
        definePgSettings(),
        definePgPreparedStatements(),
        definePgStatActivity(),
        definePgStatSsl(),
        definePgLocks());
  }

  private static RelationBuilder<?> definePgSettings() {
    return RelationBuilder.of(
            "pg_settings", (_, session) -> session.getSettings().listRows().stream())
        .column("name", SessionSettings.Row::name)
        .column("setting", SessionSettings.Row::setting)
        .column("unit", SessionSettings.Row::unit)
        .column("context", SessionSettings.Row::context)
        .column("vartype", SessionSettings.Row::type)
        .column("source", SessionSettings.Row::source)
        .column("min_val", SessionSettings.Row::min)
        .column("max_val", SessionSettings.Row::max)
        .column("enumvals", SessionSettings.Row::enumValues)
        .column("boot_val", SessionSettings.Row::bootValue)
        .column("reset_val", SessionSettings.Row::resetValue)
        .constantColumn("pending_restart", false);
  }

  private static RelationBuilder<?> definePgPreparedStatements() {
    return RelationBuilder.of(
            "pg_prepared_statements", (_, session) -> session.listPreparedStatements().stream())
        .column("name", PreparedStatementInfo::name)
        .column("statement", PreparedStatementInfo::text)
        .column("prepare_time", PreparedStatementInfo::preparedAt)
        .column("parameter_types", statement -> toOids(statement.parameterTypes()))
        .column("result_types", statement -> toOids(statement.resultTypes()))
        .column("from_sql", PreparedStatementInfo::fromSql);
  }

  private static @Nullable List<Long> toOids(@Nullable List<Type> types) {
    return types == null ? null : types.stream().map(type -> (long) type.getOid()).toList();
  }

  private static RelationBuilder<SessionActivity> defineSessionRelation(String name) {
    return RelationBuilder.of(name, (_, session) -> session.listSessionActivity().stream())
        .column("pid", activity -> (long) activity.processId());
  }

  private static RelationBuilder<?> definePgStatActivity() {
    return defineSessionRelation("pg_stat_activity")
        .constantColumn("datid", DatabaseTables.DATABASE_OID)
        .constantColumn("datname", Securable.DATABASE_NAME)
        .column("usesysid", SessionActivity::roleId)
        .column("usename", SessionActivity::user)
        .column("application_name", SessionActivity::applicationName)
        .column("client_addr", SessionTables::getClientAddress)
        .column("client_port", SessionTables::getClientPort)
        .column("backend_start", SessionActivity::sessionStart)
        .column("xact_start", SessionActivity::transactionStart)
        .column("query_start", SessionActivity::queryStart)
        .column("wait_event_type", activity -> getWaitEvent(activity, "Lock", "Client"))
        .column("wait_event", activity -> getWaitEvent(activity, "relation", "ClientRead"))
        .column("state", SessionActivity::state)
        .column("query", SessionActivity::query)
        .constantColumn("backend_type", "client backend")
        .column(
            "locks_held",
            (activity, session) ->
                activity.heldLocks().stream()
                    .map(name -> formatQualifiedName(session, name))
                    .toList())
        .column(
            "lock_wanted",
            (activity, session) ->
                activity.awaitedLock() == null
                    ? null
                    : formatQualifiedName(session, activity.awaitedLock()));
  }

  private static RelationBuilder<?> definePgStatSsl() {
    return defineSessionRelation("pg_stat_ssl")
        .column("ssl", activity -> activity.state() == null ? null : activity.encrypted());
  }

  static @Nullable Object getClientAddress(SessionActivity activity, SessionContext session) {
    if (!(activity.address() instanceof InetSocketAddress socket)) {
      return null;
    }
    String withoutScope = socket.getAddress().getHostAddress().split("%", -1)[0];
    return Type.INET.parseText(withoutScope, session);
  }

  static @Nullable Object getClientPort(SessionActivity activity) {
    return activity.address() instanceof InetSocketAddress socket ? (long) socket.getPort() : null;
  }

  private static @Nullable String getWaitEvent(
      SessionActivity activity, String lockEvent, String clientEvent) {
    if (activity.awaitedLock() != null) {
      return lockEvent;
    }
    return activity.state() != null && activity.state().startsWith("idle") ? clientEvent : null;
  }

  private static String formatQualifiedName(SessionContext session, EntryName name) {
    return NameResolver.formatQualifiedName(session.getStoreTransaction(), name);
  }

  private static RelationBuilder<?> definePgLocks() {
    return RelationBuilder.of(
            "pg_locks",
            (_, session) ->
                session.listSessionActivity().stream().flatMap(SessionTables::streamLocks))
        .column("locktype", lock -> lock.name.isTopLevel() ? "object" : "relation")
        .constantColumn("database", DatabaseTables.DATABASE_OID)
        .column(
            "relation",
            (lock, session) -> lock.name.isTopLevel() ? null : findLockedOid(lock, session))
        .column(
            "objid",
            (lock, session) -> lock.name.isTopLevel() ? findLockedOid(lock, session) : null)
        .column("pid", lock -> (long) lock.activity.processId())
        .constantColumn("mode", "AccessExclusiveLock")
        .column("granted", LockRow::granted)
        .constantColumn("fastpath", false);
  }

  private static Stream<LockRow> streamLocks(SessionActivity activity) {
    return Stream.concat(
        activity.heldLocks().stream().map(name -> new LockRow(activity, name, true)),
        Stream.ofNullable(activity.awaitedLock()).map(name -> new LockRow(activity, name, false)));
  }

  /**
   * Returns the OID of the locked object, or null if it was created by another transaction that has
   * not committed.
   */
  private static @Nullable Long findLockedOid(LockRow lock, SessionContext session) {
    CatalogEntry entry = session.getStoreTransaction().findEntry(lock.name);
    return entry == null ? null : entry.id();
  }
}
