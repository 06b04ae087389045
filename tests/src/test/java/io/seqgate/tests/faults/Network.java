package io.seqgate.tests.faults;

import static java.util.stream.Collectors.joining;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.RunningProcess;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Drops and delays packets between nodes on the loopback device of the run's private network
 * namespace. A packet's sender is identified by the group ID of its process. Client traffic is
 * never affected. Thread-safe.
 */
final class Network {
  private static final String DELAY_DEVICE = "delay";

  private record Link(Host sender, Host receiver) {}

  private final Path delayProgram = CCompiler.compile("delay_packets");
  private final Set<Link> blockedLinks = ConcurrentHashMap.newKeySet();

  Network() {
    // Packets with mark 2 take the delay device, although their destination is local. So its rule
    // precedes the local table, and the device accepts loopback addresses.
    Command.of(
            "sh",
            "-ec",
            """
            ip link set lo up
            ip tuntap add $0 mode tun
            ip link set $0 up mtu 65535 txqueuelen 10000
            ip route add default dev $0 table 2
            ip rule add priority 1 fwmark 2 table 2
            ip rule add priority 2 table local
            ip rule delete priority 0
            cd /proc/sys/net/ipv4/conf
            echo 1 | tee $0/route_localnet $0/accept_local
            echo 0 | tee $0/rp_filter all/rp_filter
            """,
            DELAY_DEVICE)
        .runAndGetOutput();
    // Packets are dropped in the input hook, because a drop in the output hook is reported to the
    // sender.
    runNft(
        """
        table ip faults {
          counter dropped {}
          set cut { type gid . inet_service; }
          set delayed { type inet_service; }
          set retired { type ipv4_addr; }
          chain sent {
            type route hook output priority 0;
            tcp dport @delayed mark set 2;
            tcp sport @delayed mark set 2;
            meta skgid . tcp dport @cut mark set 1;
          }
          chain received {
            type filter hook input priority 0;
            mark 1 counter name dropped drop;
            ip daddr @retired counter name dropped drop;
            ip saddr @retired counter name dropped drop;
          }
        }
        """);
  }

  /**
   * Returns whether this is a new network namespace, in which no device is up. The test must never
   * change the host's own firewall.
   */
  static boolean isNewNamespace() {
    return Command.of("ip", "link", "show", "up").runAndGetOutput().isBlank();
  }

  /**
   * Drops the packets of connections from {@code senders} to {@code receivers}. Connections in the
   * opposite direction still work.
   */
  void blockConnections(Collection<Host> senders, Collection<Host> receivers) {
    StringBuilder rules = new StringBuilder();
    for (Host sender : senders) {
      for (Host receiver : receivers) {
        blockedLinks.add(new Link(sender, receiver));
        rules.append(
            "add element ip faults cut { %d . %d }\n"
                .formatted(sender.getGroupId(), receiver.getPeerPort()));
      }
    }
    runNft(rules.toString());
  }

  void partitionHosts(Collection<Host> firstGroup, Collection<Host> secondGroup) {
    blockConnections(firstGroup, secondGroup);
    blockConnections(secondGroup, firstGroup);
  }

  void healPartitions() {
    runNft("flush set ip faults cut\n");
    blockedLinks.clear();
  }

  boolean canConnect(Host sender, Host receiver) {
    return !blockedLinks.contains(new Link(sender, receiver));
  }

  /** Drops all packets from and to {@code ipAddress} for the rest of the run. */
  void retireAddress(String ipAddress) {
    runNft("add element ip faults retired { " + ipAddress + " }\n");
  }

  /** Returns the kernel's count of the packets that the faults have dropped. */
  long countDroppedPackets() {
    String counter = Command.of("nft", "list counter ip faults dropped").runAndGetOutput();
    return Long.parseLong(counter.replaceFirst("(?s).*packets (\\d+).*", "$1"));
  }

  /** Delays the packets of the peer ports of {@code hosts}, until the result is closed. */
  AutoCloseable delayPackets(Collection<Host> hosts, int roundTripMillis) {
    RunningProcess process = Command.of(delayProgram, DELAY_DEVICE, roundTripMillis / 2).start();
    String ports = hosts.stream().map(host -> "" + host.getPeerPort()).collect(joining(", "));
    runNft("add element ip faults delayed { " + ports + " }\n");
    return () -> {
      try (process) {
        runNft("flush set ip faults delayed\n");
        if (!process.isAlive()) {
          throw new AssertionError("delay_packets exited: " + process.readOutput());
        }
      }
    };
  }

  private static void runNft(String script) {
    Command.of("nft", "-f", "-").withInput(script).runAndGetOutput();
  }
}
