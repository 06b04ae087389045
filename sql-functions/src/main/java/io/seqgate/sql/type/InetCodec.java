package io.seqgate.sql.type;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The codec of inet. A value is a single host address, represented as its canonical text. The
 * binary format is four bytes (address family, netmask bits, 0, address length), followed by the
 * address.
 */
final class InetCodec implements TypeCodec {
  private static final Pattern IPV4 =
      Pattern.compile("(B\\.){3}B".replace("B", "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"));
  private static final Pattern ZERO_GROUPS = Pattern.compile("(^|:)0(:0)+(:|$)");

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    return formatAddress(parseAddress(type, text));
  }

  /**
   * Brackets restrict the JDK's parser to IPv6, which excludes the abbreviated IPv4 forms that it
   * would otherwise accept.
   */
  private static InetAddress parseAddress(Type type, String text) {
    try {
      return InetAddress.ofLiteral(IPV4.matches(text) ? text : "[" + text + "]");
    } catch (IllegalArgumentException _) {
      throw TypeCodec.newInvalidTextError(type, text);
    }
  }

  /** Formats an address, compressing the longest run of zero groups in IPv6 to {@code ::}. */
  private static String formatAddress(InetAddress address) {
    String uncompressed = address.getHostAddress();
    String compressed = uncompressed;
    int maxGroupCount = 0;
    for (Matcher zeroGroups = ZERO_GROUPS.matcher(uncompressed); zeroGroups.find(); ) {
      int groupCount = zeroGroups.group().replace(":", "").length();
      if (groupCount > maxGroupCount) {
        maxGroupCount = groupCount;
        compressed =
            uncompressed.substring(0, zeroGroups.start())
                + "::"
                + uncompressed.substring(zeroGroups.end());
      }
    }
    return compressed;
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    byte[] address = new byte[input.getInt() & 0xFF];
    input.get(address);
    try {
      return formatAddress(InetAddress.getByAddress(address));
    } catch (UnknownHostException _) {
      throw TypeCodec.newInvalidBinaryError(type);
    }
  }

  @Override
  public int compare(Type type, Object left, Object right) {
    return Arrays.compareUnsigned(encodeAddress(type, left), encodeAddress(type, right));
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return encodeAddress(type, value);
  }

  private static byte[] encodeAddress(Type type, Object value) {
    byte[] address = parseAddress(type, (String) value).getAddress();
    int length = address.length;
    byte[] header = {(byte) (length == 4 ? 2 : 3), (byte) (8 * length), 0, (byte) length};
    return ByteBuffer.allocate(4 + length).put(header).put(address).array();
  }
}
