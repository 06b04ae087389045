package io.seqgate.sql.ddl;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.Cluster;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The functions that change the cluster's membership or leader. Cancelling the statement ends the
 * wait, but does not abort the change.
 */
public final class ClusterFunctions {
  private ClusterFunctions() {}

  public static void declareFunctions(RoutineListBuilder routines) {
    routines.addScalar(
        "seqgate.add_node(node text, peer_address text) void volatile",
        call ->
            changeCluster(
                call,
                "add node ",
                cluster -> cluster.addMember(call.getString(0), call.getString(1))));
    routines.addScalar(
        "seqgate.remove_node(node text) void volatile",
        call ->
            changeCluster(
                call, "remove node ", cluster -> cluster.removeMember(call.getString(0), false)));
    routines.addScalar(
        "seqgate.remove_node(node text, force bool) void volatile",
        call ->
            changeCluster(
                call,
                "remove node ",
                cluster -> cluster.removeMember(call.getString(0), call.getBoolean(1))));
    routines.addScalar(
        "seqgate.transfer_leader(node text) void volatile",
        call ->
            changeCluster(
                call,
                "transfer leadership to ",
                cluster -> cluster.transferLeadership(call.getString(0))));
  }

  private static String changeCluster(
      RoutineCall call, String action, Function<Cluster, CompletableFuture<Void>> change) {
    SessionContext session = SessionContext.of(call);
    session.getPrivileges().requireSuperuser(action + call.getString(0));
    session.logAuditEvent("requested to " + action + call.getString(0));
    session.await(change.apply(session.getCluster()));
    return Type.VOID_VALUE;
  }
}
