package io.seqgate.gateway.config;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses the values of settings. */
public final class Converters {
  private Converters() {}

  /** {@code HOST:PORT}, with an IPv6 address in brackets. */
  public static final class AddressConverter implements ITypeConverter<InetSocketAddress> {
    private static final Pattern PATTERN = Pattern.compile("(\\[.+]|[^:]+):(\\d{1,5})");

    @Override
    public InetSocketAddress convert(String text) {
      Matcher parts = PATTERN.matcher(text);
      if (!parts.matches() || Integer.parseInt(parts.group(2)) > 0xFFFF) {
        throw new TypeConversionException(
            "'" + text + "' is not HOST:PORT, such as 127.0.0.1:7432 or [::1]:7432");
      }
      var address = new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2)));
      if (address.isUnresolved()) {
        throw new TypeConversionException("the host '" + parts.group(1) + "' is not known");
      }
      return address;
    }
  }

  /** A positive duration with its unit. */
  public static final class DurationConverter implements ITypeConverter<Duration> {
    private static final Pattern PATTERN = Pattern.compile("([1-9]\\d{0,6}) ?(ms|s|min)");

    @Override
    public Duration convert(String text) {
      Matcher parts = PATTERN.matcher(text);
      if (!parts.matches()) {
        throw new TypeConversionException("'" + text + "' is not a time such as 300ms, 5s or 1min");
      }
      ChronoUnit unit =
          switch (parts.group(2)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            default -> ChronoUnit.MINUTES;
          };
      return Duration.of(Long.parseLong(parts.group(1)), unit);
    }
  }

  /** A positive integer. */
  public static final class CountConverter implements ITypeConverter<Integer> {
    private static final Pattern PATTERN = Pattern.compile("[1-9]\\d{0,8}");

    @Override
    public Integer convert(String text) {
      if (!PATTERN.matcher(text).matches()) {
        throw new TypeConversionException("'" + text + "' is not a number from 1 to 999999999");
      }
      return Integer.valueOf(text);
    }
  }
}
