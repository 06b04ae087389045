package io.seqgate.store.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RangeTest {
  @Test
  void coverHasValuesOfBothRanges() {
    assertThat(new Range(10, 5, 2).computeCover(new Range(30, 5, 3)))
        .isEqualTo(new Range(10, 5, 7));
    assertThat(new Range(10, 4, 2).computeCover(new Range(30, -6, 2)))
        .isEqualTo(new Range(30, -2, 11));
    assertThat(new Range(10, 5, 2).computeCover(new Range(1, 5, 1))).isEqualTo(new Range(1, 1, 15));
  }

  @Test
  void coverIsNullIfCountOverflows() {
    assertThat(new Range(Long.MIN_VALUE, 1, 2).computeCover(new Range(0, 1, 2))).isNull();
  }
}
