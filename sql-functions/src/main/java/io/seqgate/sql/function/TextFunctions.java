package io.seqgate.sql.function;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Cast;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.sql.type.SizeLimits;
import io.seqgate.sql.type.Type;
import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Operators and functions that take or return text. */
final class TextFunctions {
  private TextFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    routines.addScalar(
        "||(text, text) text",
        call -> TextOperations.concatText(call.getString(0), call.getString(1)));
    routines.addScalar(
        "||(text, anynonarray) text stable",
        call -> TextOperations.concatText(call.getString(0), castToText(call, 1)));
    routines.addScalar(
        "||(anynonarray, text) text stable",
        call -> TextOperations.concatText(castToText(call, 0), call.getString(1)));
    routines.addScalar("concat(any...) text stable nullable", call -> joinArguments("", call, 0));
    routines.addScalar(
        "concat_ws(text, any...) text stable nullable",
        call -> call.getNullable(0) == null ? null : joinArguments(call.getString(0), call, 1));
    for (String parameters : List.of("text", "text, any...")) {
      routines.addScalar(
          "format(" + parameters + ") text stable nullable",
          call ->
              call.getNullable(0) == null
                  ? null
                  : FormatFunction.formatArguments(call.getString(0), formatArguments(call, 1)));
    }
    routines.addScalar(
        "length, char_length, character_length(text) int4",
        call -> TextOperations.countCharacters(call.getString(0)));
    routines.addScalar("length(bytea) int4", call -> (long) ((byte[]) call.getValue(0)).length);
    routines.addScalar(
        "octet_length(text) int4", call -> (long) call.getString(0).getBytes(UTF_8).length);
    routines.addScalar("lower(text) text", call -> TextOperations.toLowerCase(call.getString(0)));
    routines.addScalar("upper(text) text", call -> TextOperations.toUpperCase(call.getString(0)));
    routines.addScalar(
        "initcap(text) text", call -> TextOperations.capitalizeWords(call.getString(0)));
    routines.addScalar("reverse(text) text", call -> TextOperations.reverseText(call.getString(0)));
    routines.addScalar(
        "repeat(text, int4) text",
        call -> TextOperations.repeatText(call.getString(0), call.getLong(1)));
    routines.addScalar(
        "left(text, int4) text",
        call -> TextOperations.takeLeft(call.getString(0), call.getLong(1)));
    routines.addScalar(
        "right(text, int4) text",
        call -> TextOperations.takeRight(call.getString(0), call.getLong(1)));
    for (String name : List.of("substring", "substr")) {
      routines.addScalar(
          name + "(text, int4) text",
          call -> TextOperations.takeSubstring(call.getString(0), call.getLong(1)));
      routines.addScalar(
          name + "(text, int4, int4) text",
          call ->
              TextOperations.takeSubstring(call.getString(0), call.getLong(1), call.getLong(2)));
    }
    routines.addScalar(
        "overlay(text, text, int4) text",
        call -> overlayText(call, TextOperations.countCharacters(call.getString(1))));
    routines.addScalar(
        "overlay(text, text, int4, int4) text", call -> overlayText(call, call.getLong(3)));
    routines.addScalar(
        "position, strpos(text, text) int4",
        call -> TextOperations.findPosition(call.getString(0), call.getString(1)));
    for (String signatureSuffix : List.of(") text", ", text) text")) {
      routines.addScalar(
          "lpad(text, int4" + signatureSuffix,
          call ->
              TextOperations.padToLength(
                  call.getString(0), call.getLong(1), getTextOrSpace(call, 2), true));
      routines.addScalar(
          "rpad(text, int4" + signatureSuffix,
          call ->
              TextOperations.padToLength(
                  call.getString(0), call.getLong(1), getTextOrSpace(call, 2), false));
      routines.addScalar(
          "ltrim(text" + signatureSuffix,
          call -> TextOperations.trimStart(call.getString(0), getTextOrSpace(call, 1)));
      routines.addScalar(
          "rtrim(text" + signatureSuffix,
          call -> TextOperations.trimEnd(call.getString(0), getTextOrSpace(call, 1)));
      routines.addScalar(
          "btrim(text" + signatureSuffix,
          call ->
              TextOperations.trimEnd(
                  TextOperations.trimStart(call.getString(0), getTextOrSpace(call, 1)),
                  getTextOrSpace(call, 1)));
    }
    routines.addScalar(
        "replace(text, text, text) text",
        call ->
            TextOperations.joinParts(
                call.getString(2), TextOperations.splitText(call.getString(0), call.getString(1))));
    routines.addScalar(
        "translate(text, text, text) text",
        call ->
            TextOperations.translateCharacters(
                call.getString(0), call.getString(1), call.getString(2)));
    routines.addScalar(
        "split_part(text, text, int4) text",
        call -> TextOperations.getSplitPart(call.getString(0), call.getString(1), call.getLong(2)));
    routines.addScalar(
        "ascii(text) int4", call -> (long) call.getString(0).codePoints().findFirst().orElse(0));
    routines.addScalar("chr(int4) text", call -> TextOperations.fromCodePoint(call.getLong(0)));
    routines.addScalar("md5(text) text", call -> computeMd5(call.getString(0)));
    routines.addNonBlocking("gen_random_uuid() uuid volatile", _ -> UUID.randomUUID().toString());
    routines.addScalar(
        "quote_ident(text) text",
        call -> checkLength(Identifiers.quoteIdentifier(call.getString(0))));
    for (String type : List.of("text", "anyelement")) {
      routines.addScalar(
          "quote_literal(" + type + ") text stable",
          call -> checkLength(FormatFunction.quoteNullable(castToText(call, 0))));
      routines.addScalar(
          "quote_nullable(" + type + ") text stable nullable",
          call ->
              checkLength(
                  FormatFunction.quoteNullable(
                      call.getNullable(0) == null ? null : castToText(call, 0))));
    }
    for (String type : List.of("int4", "int8", "numeric", "float8")) {
      routines.addScalar(
          "to_char(" + type + ", text) text",
          call ->
              NumberTemplate.formatNumber(
                  (BigDecimal) castArgument(call, 0, Type.NUMERIC), call.getString(1)));
    }
    for (String type : List.of("int8", "numeric")) {
      routines.addScalar(
          "pg_size_pretty(" + type + ") text",
          call -> formatSize((BigDecimal) castArgument(call, 0, Type.NUMERIC)));
    }
  }

  private static String checkLength(String text) {
    SizeLimits.checkTextLength(text.length());
    return text;
  }

  private static String getTextOrSpace(RoutineCall call, int index) {
    return call.getArgumentCount() > index ? call.getString(index) : " ";
  }

  private static String overlayText(RoutineCall call, long replacedLength) {
    String before = TextOperations.takeSubstring(call.getString(0), 1, call.getLong(2) - 1);
    String after =
        TextOperations.takeSubstring(call.getString(0), call.getLong(2) + replacedLength);
    return TextOperations.joinParts(call.getString(1), List.of(before, after));
  }

  private static Object castArgument(RoutineCall call, int index, Type type) {
    return requireNonNull(Cast.findCast(call.getArgumentType(index), type, Cast.Mode.EXPLICIT))
        .apply(call.getValue(index), call.getContext());
  }

  private static String castToText(RoutineCall call, int index) {
    return (String) castArgument(call, index, Type.TEXT);
  }

  /** Returns the arguments from index {@code firstIndex} onward in their text output format. */
  private static List<@Nullable String> formatArguments(RoutineCall call, int firstIndex) {
    List<@Nullable String> texts = new ArrayList<>();
    for (int i = firstIndex; i < call.getArgumentCount(); i++) {
      Object value = call.getNullable(i);
      texts.add(
          value == null ? null : call.getArgumentType(i).formatText(value, call.getContext()));
    }
    return texts;
  }

  private static String joinArguments(String separator, RoutineCall call, int firstIndex) {
    return TextOperations.joinParts(
        separator, formatArguments(call, firstIndex).stream().filter(Objects::nonNull).toList());
  }

  private static String computeMd5(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String formatSize(BigDecimal bytes) {
    List<String> units = List.of("bytes", "kB", "MB", "GB", "TB", "PB");
    double size = bytes.doubleValue();
    int unitIndex = 0;
    for (; Math.round(Math.abs(size)) >= 10 * 1024 && unitIndex < units.size() - 1; unitIndex++) {
      size /= 1024;
    }
    return (size < 0 ? "-" : "") + Math.round(Math.abs(size)) + " " + units.get(unitIndex);
  }
}
