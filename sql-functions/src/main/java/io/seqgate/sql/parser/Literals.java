package io.seqgate.sql.parser;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.grammar.SqlParser.NumberContext;
import io.seqgate.sql.type.Numbers;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Converts string and numeric literals to their values. */
final class Literals {
  private Literals() {}

  static String readString(TerminalNode string) {
    return readString(string.getSymbol());
  }

  static @Nullable String readOptionalString(@Nullable TerminalNode string) {
    return string == null ? null : readString(string);
  }

  /** Returns the value in decimal digits if it is a valid bigint, and otherwise its source text. */
  static String readNumber(NumberContext number) {
    String text = (number.MINUS() == null ? "" : "-") + number.stop.getText();
    Long integer = number.INTEGER() == null ? null : Numbers.parseBigint(text);
    return integer == null ? text : integer.toString();
  }

  static int readInt(NumberContext number) {
    try {
      return Integer.parseInt(readNumber(number));
    } catch (NumberFormatException _) {
      throw Tokenizer.newSyntaxError(number.stop);
    }
  }

  static String readString(Token token) {
    String text = token.getText();
    if (text.startsWith("$")) {
      int delimiterLength = text.indexOf('$', 1) + 1;
      return text.substring(delimiterLength, text.length() - delimiterLength);
    }
    boolean hasEscapes = text.startsWith("e") || text.startsWith("E");
    StringBuilder body = new StringBuilder();
    for (int i = text.indexOf('\'') + 1; i < text.length() - 1; i++) {
      char c = text.charAt(i);
      if (c == '\\' && hasEscapes) {
        body.append(c).append(text.charAt(++i));
      } else if (c != '\'' || text.charAt(++i) == '\'') {
        body.append(c);
      } else {
        // A closing quote inside the token: the literal continues after a line break.
        i = text.indexOf('\'', i);
      }
    }
    try {
      return hasEscapes ? EscapeDecoder.decodeEscapes(body.toString()) : body.toString();
    } catch (SqlException e) {
      throw e.withPosition(ParseTrees.getPosition(token));
    }
  }

  /**
   * Decodes the backslash escapes of {@code E'...'} strings. Octal and hexadecimal escapes denote
   * UTF-8 bytes.
   */
  private static final class EscapeDecoder {
    private static final Pattern ESCAPE =
        Pattern.compile(
            "(?s)\\\\(?:([0-7]{1,3})|x([[:xdigit:]]{1,2})"
                + "|(u[[:xdigit:]]{4}(?:\\\\u[[:xdigit:]]{4})*)|U([[:xdigit:]]{8})|(.))");

    static String decodeEscapes(String body) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      Matcher escape = ESCAPE.matcher(body);
      int copiedLength = 0;
      while (escape.find()) {
        writeUtf8(body.substring(copiedLength, escape.start()), bytes);
        copiedLength = escape.end();
        if (escape.group(1) != null) {
          bytes.write(Integer.parseInt(escape.group(1), 8));
        } else if (escape.group(2) != null) {
          bytes.write(Integer.parseInt(escape.group(2), 16));
        } else {
          writeUtf8(decodeCharacterEscape(escape), bytes);
        }
      }
      writeUtf8(body.substring(copiedLength), bytes);
      return decodeUtf8(bytes.toByteArray());
    }

    private static String decodeCharacterEscape(Matcher escape) {
      if (escape.group(3) != null) {
        // Consecutive escapes are decoded together, because two of them may form a surrogate pair.
        byte[] codeUnits = HexFormat.of().parseHex(escape.group(3).substring(1).replace("\\u", ""));
        return validateUnicode(ByteBuffer.wrap(codeUnits).asCharBuffer().toString());
      }
      if (escape.group(4) != null) {
        int codePoint = Integer.parseUnsignedInt(escape.group(4), 16);
        return validateUnicode(
            Character.toString(Character.isValidCodePoint(codePoint) ? codePoint : 0));
      }
      String letter = requireNonNull(escape.group(5));
      if (letter.equalsIgnoreCase("u")) {
        throw new SqlException(SqlState.INVALID_ESCAPE_SEQUENCE, "invalid Unicode escape")
            .withHint("Unicode escapes must be \\uXXXX or \\UXXXXXXXX.");
      }
      int controlIndex = "bfnrtv".indexOf(letter);
      return controlIndex < 0 ? letter : "\b\f\n\r\t\013".substring(controlIndex, controlIndex + 1);
    }

    private static String validateUnicode(String text) {
      if (text.contains("\0") || !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
        throw new SqlException(SqlState.SYNTAX_ERROR, "invalid Unicode escape value");
      }
      return text;
    }

    private static void writeUtf8(String text, ByteArrayOutputStream bytes) {
      bytes.writeBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    private static String decodeUtf8(byte[] bytes) {
      try {
        String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        if (text.contains("\0")) {
          throw new CharacterCodingException();
        }
        return text;
      } catch (CharacterCodingException _) {
        throw new SqlException(
            SqlState.CHARACTER_NOT_IN_REPERTOIRE, "invalid byte sequence for encoding \"UTF8\"");
      }
    }
  }
}
