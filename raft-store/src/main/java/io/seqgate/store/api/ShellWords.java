package io.seqgate.store.api;

/** Formats the arguments of the commands that messages tell an operator to run. */
public final class ShellWords {
  private ShellWords() {}

  /** Quotes {@code word} for a POSIX shell, if it needs that. */
  public static String quote(Object word) {
    String text = word.toString();
    return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
