package io.seqgate.sql.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.Routine.Volatility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutineListBuilderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          f(text) int8                              | IMMUTABLE | true
          f(text) int8 stable                       | STABLE    | true
          f(text) int8 volatile nullable            | VOLATILE  | false
          f(text) int8 nullable volatile            | VOLATILE  | false
          f() record(a text, b int4) volatile       | VOLATILE  | true
          f() record(stable text, nullable bool)    | IMMUTABLE | true
          """)
  void addWithValidModifiersSetsVolatilityAndStrictness(
      String signature, Volatility expectedVolatility, boolean expectedStrict) {
    Routine routine = parseSignature(signature);
    assertThat(routine.volatility()).isEqualTo(expectedVolatility);
    assertThat(routine.strict()).isEqualTo(expectedStrict);
  }

  /** A volatile routine that was treated as immutable would be evaluated once for a shared plan. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          f(text) int8 volatil                | unknown modifier "volatil"
          f(text) int8 VOLATILE               | unknown modifier "VOLATILE"
          f(text) int8 stable nulable         | unknown modifier "nulable"
          f() record(a text, b int4) volatle  | unknown modifier "volatle"
          f(text) int8 volatile stable        | conflicting modifiers "stable" and "volatile"
          f(text) int8volatile                | unknown type "int8volatile"
          """)
  void addWithInvalidSignatureThrows(String signature, String expectedMessage) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parseSignature(signature))
        .withMessageContaining(expectedMessage);
  }

  @Test
  void addWithSeveralNamesDeclaresRoutineForEachName() {
    RoutineListBuilder routines = new RoutineListBuilder();
    routines.addScalar("%, mod(int4, int4) int4", _ -> null);
    assertThat(routines.toList()).map(Routine::name).containsExactly("%", "mod");
  }

  private static Routine parseSignature(String signature) {
    RoutineListBuilder routines = new RoutineListBuilder();
    routines.addScalar(signature, _ -> null);
    return routines.toList().getFirst();
  }
}
