package io.seqgate.sql.type;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.StringJoiner;

/**
 * The codec of interval. The text format is {@code 1 year 2 mons 3 days 04:05:06}. The binary
 * format is microseconds (int64), days (int32) and months (int32).
 */
final class IntervalCodec implements TypeCodec {
  private static final int MAX_LENGTH = 256;
  private static final Pattern FIELD =
      Pattern.compile(
          "[\\s@,]*([-+]?)\\s*(?:(\\d+):(\\d\\d?)(?::(\\d\\d?(?:\\.\\d*)?))?"
              + "|(\\d+\\.?\\d*|\\.\\d+)\\s*([a-z]*))");

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    String remainingText = text.strip().toLowerCase(Locale.ROOT);
    boolean hasAgoSuffix = remainingText.endsWith(" ago");
    remainingText =
        hasAgoSuffix
            ? remainingText.substring(0, remainingText.length() - 4).strip()
            : remainingText;
    Interval sum = Interval.ZERO;
    do {
      Matcher field = FIELD.matcher(remainingText);
      if (remainingText.length() > MAX_LENGTH || !field.lookingAt()) {
        throw TypeCodec.newInvalidTextError(type, text);
      }
      Interval amount;
      if (field.group(2) != null) {
        amount =
            parseAmount(field.group(2), CalendarUnit.HOUR)
                .plus(parseAmount(requireNonNull(field.group(3)), CalendarUnit.MINUTE))
                .plus(
                    field.group(4) == null
                        ? Interval.ZERO
                        : parseAmount(field.group(4), CalendarUnit.SECOND));
      } else {
        String defaultUnit = field.end() == remainingText.length() ? "second" : "day";
        CalendarUnit unit =
            CalendarUnit.findByName(
                requireNonNull(field.group(6)).isEmpty() ? defaultUnit : field.group(6));
        if (unit == null) {
          throw TypeCodec.newInvalidTextError(type, text);
        }
        amount = parseAmount(requireNonNull(field.group(5)), unit);
      }
      sum = sum.plus("-".equals(field.group(1)) ? amount.negate() : amount);
      remainingText = remainingText.substring(field.end());
    } while (!remainingText.isEmpty());
    return hasAgoSuffix ? sum.negate() : sum;
  }

  private static Interval parseAmount(String amount, CalendarUnit unit) {
    return unit.toInterval().multiplyBy(new BigDecimal(amount));
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    Interval interval = (Interval) value;
    long[] amounts = {interval.months() / 12, interval.months() % 12, interval.days()};
    String[] units = {" year", " mon", " day"};
    StringJoiner output = new StringJoiner(" ");
    // A positive field has a plus sign only if it follows a negative field.
    String positiveSign = "";
    for (int i = 0; i < amounts.length; i++) {
      long amount = amounts[i];
      if (amount != 0) {
        output.add((amount > 0 ? positiveSign : "") + amount + units[i] + (amount == 1 ? "" : "s"));
        positiveSign = amount < 0 ? "+" : "";
      }
    }
    long micros = interval.micros();
    if (micros != 0 || output.length() == 0) {
      long minutes = Math.abs(micros / 60_000_000);
      BigDecimal seconds = BigDecimal.valueOf(Math.abs(micros % 60_000_000), 6);
      output.add(
          String.format(
              Locale.ROOT,
              "%s%02d:%02d:%s%s",
              micros < 0 ? "-" : positiveSign,
              minutes / 60,
              minutes % 60,
              seconds.intValue() < 10 ? "0" : "",
              seconds.stripTrailingZeros().toPlainString()));
    }
    return output.toString();
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    long micros = input.getLong();
    int days = input.getInt();
    return new Interval(input.getInt(), days, micros);
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    Interval interval = (Interval) value;
    ByteBuffer output = ByteBuffer.allocate(16).putLong(interval.micros());
    return output.putInt(interval.days()).putInt(interval.months()).array();
  }

  @Override
  public int compare(Type type, Object left, Object right) {
    return ((Interval) left).toTotalMicros().compareTo(((Interval) right).toTotalMicros());
  }

  @Override
  public Object toHashKey(Type type, Object value) {
    return ((Interval) value).toTotalMicros();
  }
}
