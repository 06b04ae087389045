package io.seqgate.store.membership;

import static io.seqgate.store.membership.AdminRequestHandler.waitUntil;
import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.ratis.LocalRaftGroup;
import io.seqgate.store.ratis.RatisLog;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.Membership;
import io.seqgate.store.storage.PeerAddress;
import io.seqgate.store.transport.AdminRequest;
import io.seqgate.store.transport.AdminResponse;
import io.seqgate.store.transport.AdminResponse.MemberStatus;
import io.seqgate.store.transport.PeerTransport;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Implements {@link Cluster} on any node, by sending each request to the leader's {@link
 * AdminRequestHandler}. Thread-safe: each call blocks a virtual thread of its own.
 *
 * @param localHandler executes the requests while this node is the leader
 * @param leadershipTransfer releases the leader's blocks, then transfers leadership to the given
 *     node
 * @param clientAddresses supplies the advertised client addresses, by node name
 */
public record ClusterAdmin(
    DataDirectory directory,
    RatisLog log,
    AdminRequestHandler localHandler,
    Function<String, CompletableFuture<Void>> leadershipTransfer,
    Supplier<Map<String, String>> clientAddresses)
    implements Cluster {
  private static final Executor EXECUTOR =
      Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("seqgate-admin").factory());

  private static final Duration LEADER_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration TRANSFER_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(1);

  /** Long, because a node that is being added first copies all the data. */
  private static final Duration CHANGE_TIMEOUT = Duration.ofHours(1);

  @Override
  public CompletableFuture<List<Member>> listMembers() {
    return CompletableFuture.supplyAsync(this::fetchMembers, EXECUTOR);
  }

  @Override
  public CompletableFuture<Void> addMember(String node, String peerAddress) {
    return submitChange(() ->
        executeOnLeader(
            new AdminRequest.AddMember(
                Membership.validateNodeName(node), PeerAddress.parse(peerAddress).toString())));
  }

  @Override
  public CompletableFuture<Void> removeMember(String node, boolean force) {
    return submitChange(() -> {
      List<Member> members = fetchMembers();
      if (findMember(members, node).role() == Role.LEADER) {
        Member successor =
            members.stream()
                .filter(member -> member.role() == Role.FOLLOWER)
                .min(Comparator.comparingLong(Member::lag))
                .orElseThrow(() -> new ChangeRejectedException(node + " is the only member"));
        transferWithRetry(successor.node());
      }
      executeOnLeader(new AdminRequest.RemoveMember(node, force));
    });
  }

  @Override
  public CompletableFuture<Void> transferLeadership(String node) {
    return submitChange(() -> {
      switch (findMember(fetchMembers(), node).role()) {
        case LEADER -> {}
        case FOLLOWER -> transferWithRetry(node);
        case LEARNER -> throw new ChangeRejectedException(node + " is still catching up");
      }
    });
  }

  private static CompletableFuture<Void> submitChange(Runnable change) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            change.run();
          } catch (StoreException e) {
            throw new ChangeRejectedException(String.valueOf(e.getMessage()));
          }
        },
        EXECUTOR);
  }

  /** Retries, because the first transfer to a node that has just started can fail. */
  private void transferWithRetry(String node) {
    BooleanSupplier tryTransfer =
        () ->
            isReachable(node)
                && leadershipTransfer.apply(node).handle((_, failure) -> failure == null).join();
    if (!waitUntil(tryTransfer, TRANSFER_TIMEOUT)) {
      throw new ChangeRejectedException(
          node
              + " did not take over as leader: check in \"seqgate cluster status\" that it is"
              + " running and has no lag");
    }
  }

  private boolean isReachable(String node) {
    return node.equals(directory.getIdentity().node()) || log.isConnected(node);
  }

  private static Member findMember(List<Member> members, String node) {
    return members.stream()
        .filter(member -> member.node().equals(node))
        .findFirst()
        .orElseThrow(() ->
            new ChangeRejectedException(
                "%s is not a member: the members are %s"
                    .formatted(
                        node, String.join(", ", members.stream().map(Member::node).toList()))));
  }

  private List<Member> fetchMembers() {
    List<MemberStatus> statuses = executeOnLeader(new AdminRequest.ListMembers());
    Map<String, String> addresses = clientAddresses.get();
    return statuses.stream()
        .map(status ->
            new Member(
                status.node(),
                status.role(),
                status.peerAddress().isEmpty() ? null : status.peerAddress(),
                addresses.get(status.node()),
                status.lag()))
        .sorted(Comparator.comparing(Member::node))
        .toList();
  }

  /** Retries {@code request} until a leader responds, and returns the members in the response. */
  private List<MemberStatus> executeOnLeader(AdminRequest request) {
    AtomicReference<AdminResponse> lastResponse = new AtomicReference<>();
    waitUntil(
        () -> {
          lastResponse.set(sendToLeader(request));
          return !(lastResponse.get() instanceof AdminResponse.NotLeader);
        },
        LEADER_TIMEOUT);
    return switch (requireNonNull(lastResponse.get())) {
      case AdminResponse.Success(List<MemberStatus> members) -> members;
      case AdminResponse.Rejected(String message) -> throw new ChangeRejectedException(message);
      case AdminResponse.NotLeader _ ->
          throw new RequestRejectedException(RequestRejectedException.Reason.UNAVAILABLE, 0);
    };
  }

  private AdminResponse sendToLeader(AdminRequest request) {
    LocalRaftGroup group = log.getGroup();
    PeerTransport transport = log.getTransport();
    String leader = group == null ? null : group.getLeader();
    if (leader == null || transport == null || !transport.isConnected(leader)) {
      return localHandler.handleRequest(request); // NotLeader, unless this node is the leader.
    }
    boolean readOnly = request instanceof AdminRequest.ListMembers;
    AdminResponse response =
        transport.sendAdminRequest(leader, request, readOnly ? STATUS_TIMEOUT : CHANGE_TIMEOUT);
    if (response != null) {
      return response;
    }
    // A change without a response may have been executed, so only a read is retried.
    return readOnly
        ? new AdminResponse.NotLeader()
        : new AdminResponse.Rejected(
            "the leader was lost during the change: see \"seqgate cluster status\" for the"
                + " outcome");
  }
}
