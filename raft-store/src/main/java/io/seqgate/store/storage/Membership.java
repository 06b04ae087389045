package io.seqgate.store.storage;

import io.seqgate.store.api.StoreException;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The voters, by node name, with their peer addresses. The address is empty for a single-node store
 * that does not listen for peers.
 *
 * @param index the index of the configuration's log entry, or -1 before a new cluster's first
 *     commit
 * @param previous during joint consensus, the old voters, whose majority is also required
 */
public record Membership(long index, Map<String, String> current, Map<String, String> previous) {
  private static final Pattern NODE_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");

  public Membership {
    current = Collections.unmodifiableMap(new TreeMap<>(current));
    previous = Collections.unmodifiableMap(new TreeMap<>(previous));
  }

  /** Returns the current and the previous voters. */
  public Map<String, String> getAllVoters() {
    Map<String, String> voters = new TreeMap<>(previous);
    voters.putAll(current);
    return voters;
  }

  public static String validateNodeName(String node) {
    if (!NODE_NAME.matcher(node).matches()) {
      throw new StoreException(
          "\"%s\" is not a node name: use up to 63 letters, digits, '-', '_' and '.'"
              .formatted(node));
    }
    return node;
  }

  /** Parses and validates user input of the form {@code n1=HOST:PORT,n2=HOST:PORT}. */
  public static Map<String, String> parsePeers(String peerList) {
    Map<String, String> peers = new TreeMap<>();
    for (String item : peerList.split(",", -1)) {
      String[] pair = item.split("=", 2);
      if (pair.length != 2) {
        throw new StoreException(
            "\"%s\" is not a peer: write NAME=HOST:PORT, separated by commas".formatted(item));
      }
      String node = validateNodeName(pair[0].strip());
      String address = PeerAddress.parse(pair[1]).toString();
      if (peers.containsKey(node) || peers.containsValue(address)) {
        throw new StoreException(
            "%s=%s duplicates a name or an address: each peer needs its own"
                .formatted(node, address));
      }
      peers.put(node, address);
    }
    return peers;
  }

  /** Formats {@code pairs} as {@code name=value,name=value}. */
  public static String formatPairs(Map<String, String> pairs) {
    return pairs.entrySet().stream()
        .map(pair -> pair.getKey() + "=" + pair.getValue())
        .collect(Collectors.joining(","));
  }

  /** Parses the output of {@link #formatPairs}. */
  public static Map<String, String> parsePairs(String text) {
    return parsePairs(text, ",");
  }

  static Map<String, String> parsePairs(String text, String separator) {
    Map<String, String> pairs = new TreeMap<>();
    for (String item : text.split(separator, -1)) {
      int separatorIndex = item.indexOf('=');
      if (separatorIndex > 0) {
        pairs.put(item.substring(0, separatorIndex), item.substring(separatorIndex + 1));
      }
    }
    return pairs;
  }
}
