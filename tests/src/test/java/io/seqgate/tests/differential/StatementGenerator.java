package io.seqgate.tests.differential;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.core.TransactionState;

/**
 * Generates random sequence statements from a small grammar. There are few names, and numbers are
 * close to the bounds, so that statements interact. An alternative that is listed twice is twice as
 * likely. Confined to one thread.
 */
final class StatementGenerator {
  private static final Pattern NONTERMINAL = Pattern.compile("<(\\w+)>");

  private static final Map<String, String> GRAMMAR =
      Map.ofEntries(
          Map.entry(
              "statement",
              "<allocate>|<allocate>|<allocate>|<read>|<read>|<define>|<define>|<control>"),
          Map.entry(
              "allocate",
              """
              SELECT nextval('<name>')
              SELECT nextval('<name>')
              SELECT nextval('<name>'), nextval('<name>')
              SELECT nextval('<name>') FROM generate_series(1, <count>)
              SELECT nextval('<name>') FROM generate_series(1, 50) LIMIT <count>
              SELECT setval('<name>', <value>)
              SELECT setval('<name>', <value>, <boolean>)
              SELECT next_nonce('<counter>')
              SELECT next_nonce('<counter>'), 1 / (nextval('<name>') % 2)\
              """),
          Map.entry(
              "read",
              """
              SELECT currval('<name>')
              SELECT lastval()
              SELECT last_value, is_called FROM <name>
              SELECT seq, curr_val FROM next_nonce ORDER BY seq
              SELECT <columns> FROM pg_sequences WHERE schemaname = 'public' ORDER BY 1\
              """),
          Map.entry(
              "columns",
              "sequencename, data_type, start_value, min_value, max_value, increment_by, cycle,"
                  + " last_value"),
          Map.entry(
              "define",
              """
              CREATE SEQUENCE <name> <options>
              CREATE SEQUENCE IF NOT EXISTS <name>
              ALTER SEQUENCE <name> <option>
              ALTER SEQUENCE <name> <option>
              ALTER SEQUENCE <name> <options>
              ALTER SEQUENCE <name> RESTART
              ALTER SEQUENCE <name> RENAME TO <name>
              DROP SEQUENCE IF EXISTS <name>\
              """),
          Map.entry("options", "<option>|<option> <option>|<option> <option> <option>"),
          Map.entry(
              "option",
              """
              INCREMENT <increment>
              INCREMENT <increment>
              MINVALUE <value>
              MAXVALUE <value>
              NO MINVALUE
              NO MAXVALUE
              START <value>
              RESTART <value>
              CYCLE
              NO CYCLE
              AS <type>\
              """),
          Map.entry(
              "control", "BEGIN|BEGIN|BEGIN|COMMIT|ROLLBACK|DISCARD SEQUENCES|BEGIN READ ONLY"),
          Map.entry("open", "<statement>|<statement>|<statement>|<statement>|<subtransaction>"),
          Map.entry(
              "subtransaction",
              "SAVEPOINT <savepoint>|SAVEPOINT <savepoint>|ROLLBACK TO <savepoint>|RELEASE"
                  + " <savepoint>|COMMIT|ROLLBACK"),
          Map.entry(
              "failed",
              "ROLLBACK TO <savepoint>|ROLLBACK TO <savepoint>|ROLLBACK|COMMIT|<statement>"),
          Map.entry("name", "a|a|a|b|b|c"),
          Map.entry("counter", "a|n"),
          Map.entry("savepoint", "p|p|q"),
          Map.entry("count", "0|1|2|3|7|30"),
          Map.entry("boolean", "true|false"),
          Map.entry("type", "smallint|integer|bigint"),
          Map.entry("increment", "1|1|2|3|7|-1|-1|-3|1000|<boundary>"),
          Map.entry("value", "1|2|3|5|10|12|40|2500|0|-1|-5|-40|<boundary>"),
          Map.entry(
              "boundary",
              "32760|32767|-32768|2147483645|-2147483648|9223372036854775800|9223372036854775807"
                  + "|-9223372036854775800|-9223372036854775808"));

  private final Iterator<String> setupStatements =
      List.of("CREATE SEQUENCE a", "CREATE SEQUENCE b <options>").iterator();
  private final Random random;

  StatementGenerator(long seed) {
    random = new Random(seed);
  }

  String nextStatement(TransactionState state) {
    if (setupStatements.hasNext()) {
      return expandTemplate(setupStatements.next());
    }
    return expandTemplate(
        switch (state) {
          case IDLE -> "<statement>";
          case OPEN -> "<open>";
          case FAILED -> "<failed>";
        });
  }

  private String expandTemplate(String template) {
    return NONTERMINAL
        .matcher(template)
        .replaceAll(symbol -> {
          String[] alternatives = GRAMMAR.get(symbol.group(1)).split("[|\n]", -1);
          return Matcher.quoteReplacement(
              expandTemplate(alternatives[random.nextInt(alternatives.length)]));
        });
  }
}
