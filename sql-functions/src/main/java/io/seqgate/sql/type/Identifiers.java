package io.seqgate.sql.type;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Quotes identifiers and string literals so that SQL parses them back unchanged. */
public final class Identifiers {
  /** The keywords that PostgreSQL restricts as identifiers, in alphabetical order. */
  public static final Map<String, KeywordCategory> KEYWORDS = buildKeywordMap();

  private static final Pattern UNQUOTED_IDENTIFIER = Pattern.compile("[a-z_][a-z0-9_]*");

  /**
   * PostgreSQL's keyword categories, which determine where a keyword is allowed as an identifier.
   */
  public enum KeywordCategory {
    RESERVED(
        """
        all analyse analyze and any array as asc asymmetric both case cast check collate column \
        constraint create current_catalog current_date current_role current_time current_timestamp \
        current_user default deferrable desc distinct do else end except false fetch for foreign \
        from grant group having in initially intersect into lateral leading limit localtime \
        localtimestamp not null offset on only or order placing primary references returning \
        select session_user some symmetric system_user table then to trailing true union unique \
        user using variadic when where window with\
        """),
    TYPE_OR_FUNCTION_NAME(
        """
        authorization binary collation concurrently cross current_schema freeze full ilike inner \
        is isnull join left like natural notnull outer overlaps right similar tablesample verbose\
        """),
    COLUMN_NAME(
        """
        between bigint bit boolean char character coalesce dec decimal exists extract float \
        greatest grouping inout int integer interval json json_array json_arrayagg json_exists \
        json_object json_objectagg json_query json_scalar json_serialize json_table json_value \
        least merge_action national nchar none normalize nullif numeric out overlay position \
        precision real row setof smallint substring time timestamp treat trim values varchar \
        xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi \
        xmlroot xmlserialize xmltable\
        """);

    private final String words;

    KeywordCategory(String words) {
      this.words = words;
    }
  }

  private Identifiers() {}

  private static Map<String, KeywordCategory> buildKeywordMap() {
    Map<String, KeywordCategory> keywords = new TreeMap<>();
    for (KeywordCategory category : KeywordCategory.values()) {
      List.of(category.words.split(" ", -1)).forEach(word -> keywords.put(word, category));
    }
    return Collections.unmodifiableMap(keywords);
  }

  /** Double-quotes {@code name} only if necessary, like {@code quote_ident}. */
  public static String quoteIdentifier(String name) {
    boolean isSafeUnquoted =
        UNQUOTED_IDENTIFIER.matcher(name).matches() && !KEYWORDS.containsKey(name);
    return isSafeUnquoted ? name : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** Quotes {@code text} as a string literal, like {@code quote_literal}. */
  public static String quoteLiteral(String text) {
    String quoted = "'" + text.replace("'", "''") + "'";
    return text.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
  }
}
