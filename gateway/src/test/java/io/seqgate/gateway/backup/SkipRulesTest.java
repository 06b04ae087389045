package io.seqgate.gateway.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.gateway.failure.CommandException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SkipRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          orders             | shop   | orders     | true
          orders             | shop   | orders2    | false
          public.orders      | shop   | orders     | false
          Shop.ORDERS        | shop   | orders     | true
          Orders             | shop   | Orders     | false
          "Orders"           | shop   | Orders     | true
          É                  | shop   | É          | true
          nonce.*            | nonce  | INV.2027   | true
          nonce."INV."*      | nonce  | INV.2027   | true
          "a.b"."c.d"        | a.b    | c.d        | true
          "a*"               | shop   | ab         | false
          "a*"               | shop   | a*         | true
          tenant-?/*         | public | tenant-𝄞/x | true
          a+[b]              | public | a+[b]      | true
          "say ""hi""\"      | public | say "hi"   | true
          year=2027          | public | year=2027  | true
          """)
  void patternMatchesAsInPsql(String pattern, String schema, String name, boolean expectedMatch) {
    SkipRules rules = new SkipRules(List.of(pattern + "=7", "1"));

    assertThat(rules.resolveSkipCount(schema, name)).isEqualTo(expectedMatch ? 7 : 1);
  }

  @Test
  void mostSpecificPatternAppliesInEitherOrder() {
    List<String> arguments =
        List.of(
            "900",
            "public.*=80",
            "inv*=70",
            "shop.inv*=60",
            "invoices*=50",
            "invoices=0",
            "a*=1",
            "*z=2");
    for (List<String> order : List.of(arguments, arguments.reversed())) {
      SkipRules rules = new SkipRules(order);

      assertThat(rules.resolveSkipCount("shop", "orders")).isEqualTo(900);
      assertThat(rules.resolveSkipCount("public", "orders")).isEqualTo(80);
      assertThat(rules.resolveSkipCount("public", "inventory")).isEqualTo(70);
      assertThat(rules.resolveSkipCount("shop", "inventory")).isEqualTo(60);
      assertThat(rules.resolveSkipCount("shop", "invoices_2027")).isEqualTo(50);
      assertThat(rules.resolveSkipCount("shop", "invoices")).isZero();
      assertThat(rules.resolveSkipCount("shop", "az")).as("a tie").isEqualTo(2);
      rules.verifyCoverage();
    }
  }

  @Test
  void verifyCoverageNamesPatternsWithoutMatch() {
    SkipRules rules = new SkipRules(List.of("5", "orders=1", "ordres=2", "nonce.*=3"));
    rules.resolveSkipCount("public", "orders");

    assertThatThrownBy(rules::verifyCoverage)
        .isInstanceOf(CommandException.class)
        .hasMessageContaining("matches --skip 'ordres=2' or --skip 'nonce.*=3'.");
  }

  @Test
  void verifyCoverageNamesSequencesWithoutRule() {
    SkipRules rules = new SkipRules(List.of("orders=1"));
    rules.resolveSkipCount("public", "orders");
    for (int i = 1; i <= 12; i++) {
      rules.resolveSkipCount("nonce", "N" + i);
    }

    assertThatThrownBy(rules::verifyCoverage)
        .isInstanceOf(CommandException.class)
        .hasMessageStartingWith("no --skip covers nonce.\"N1\", nonce.\"N2\"")
        .hasMessageContaining("nonce.\"N10\" and 2 more");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0                   | at least 1
          orders=-1           | at least 0
          orders              | expected N or PATTERN=N
          orders=             | expected N or PATTERN=N
          9223372036854775808 | 64-bit
          =5                  | expected NAME or SCHEMA.NAME
          nonce.inv.2027=5    | double quotes
          "orders=5           | not closed
          7                   | only one
          """)
  void invalidArgumentIsRejectedWithCause(String argument, String expectedCause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new SkipRules(List.of("1", argument)))
        .withMessageContainingAll("'" + argument + "'", expectedCause);
  }
}
