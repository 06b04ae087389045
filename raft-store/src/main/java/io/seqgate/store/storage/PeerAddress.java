package io.seqgate.store.storage;

import io.seqgate.store.api.StoreException;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The address on which a node listens for its peers. An IPv6 host includes its brackets. */
public record PeerAddress(String host, int port) {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("([A-Za-z0-9][A-Za-z0-9.-]*|\\[[0-9A-Fa-f:.]+]):(\\d{1,5})");
  private static final Pattern WILDCARD = Pattern.compile("[0.]+|\\[[0:]+]");

  public static PeerAddress parse(String text) {
    Matcher matcher = HOST_AND_PORT.matcher(text.strip());
    int port = matcher.matches() ? Integer.parseInt(matcher.group(2)) : 0;
    if (port < 1 || port > 65_535) {
      throw new StoreException(
          "\"%s\" is not a peer address: write HOST:PORT, such as 10.0.0.1:7433".formatted(text));
    }
    if (WILDCARD.matcher(matcher.group(1)).matches()) {
      throw new StoreException(
          "other nodes cannot connect to %s: specify this machine's host name or IP address"
              .formatted(text));
    }
    return new PeerAddress(matcher.group(1), port);
  }

  public InetSocketAddress resolve() {
    return new InetSocketAddress(host, port);
  }

  public boolean isLoopback() {
    InetSocketAddress resolved = resolve();
    return !resolved.isUnresolved() && resolved.getAddress().isLoopbackAddress();
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
