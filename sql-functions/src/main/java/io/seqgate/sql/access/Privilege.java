package io.seqgate.sql.access;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/**
 * A privilege that GRANT can give on a sequence, a schema or the database. Each constant's name is
 * its SQL keyword. They are declared in the order in which PostgreSQL prints the letters of an
 * {@code aclitem}.
 */
public enum Privilege {
  SELECT('r'),
  UPDATE('w'),
  USAGE('U'),
  CREATE('C'),
  TEMPORARY('T'),
  CONNECT('c');

  private final char letter;

  Privilege(char letter) {
    this.letter = letter;
  }

  /**
   * Returns the letter that represents this privilege in an ACL. It is part of the stored format.
   */
  public char getLetter() {
    return letter;
  }

  static Privilege fromLetter(char letter) {
    return Arrays.stream(values())
        .filter(privilege -> privilege.letter == letter)
        .findAny()
        .orElseThrow();
  }

  /** Finds a privilege by its case-insensitive keyword. {@code TEMP} is an alias of TEMPORARY. */
  public static Optional<Privilege> findByKeyword(String keyword) {
    String normalized =
        keyword.equalsIgnoreCase("temp") ? TEMPORARY.name() : keyword.toUpperCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(privilege -> privilege.name().equals(normalized))
        .findAny();
  }
}
