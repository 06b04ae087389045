package io.seqgate.gateway.terminal;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints rows in aligned columns. Not thread-safe. */
public final class TextTable {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private final List<List<String>> rows = new ArrayList<>();
  private final String[] headings;
  private final int[] widths;

  /** A heading that starts with {@code >} aligns its column to the right. */
  public TextTable(String... headings) {
    this.headings = headings.clone();
    widths = new int[headings.length];
    addRow(Stream.of(headings).map(heading -> heading.replace(">", "")).toArray());
  }

  /** A name can contain any character, so this replaces those that would control the terminal. */
  public static String replaceControlCharacters(String text) {
    return CONTROL.matcher(text).replaceAll("?");
  }

  public void addRow(@Nullable Object... cells) {
    List<String> row = new ArrayList<>();
    for (int i = 0; i < widths.length; i++) {
      Object cell = cells[i];
      String text = cell == null ? "-" : replaceControlCharacters(cell.toString());
      widths[i] = Math.max(widths[i], text.length());
      row.add(text);
    }
    rows.add(row);
  }

  public void print(PrintWriter out) {
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        line.append(headings[i].startsWith(">") ? padding + row.get(i) : row.get(i) + padding);
        line.append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
