package io.seqgate.store.block;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.Range;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BlockTest {
  private final AtomicInteger lowWatermarkCount = new AtomicInteger();
  private final Block block = new Block(new Range(10, 10, 10), lowWatermarkCount::incrementAndGet);

  @Test
  void takeRangeAtEndOfBlockReturnsRemainder() {
    assertThat(block.takeRange(1, 7)).isEqualTo(new Range(10, 10, 7));
    assertThat(block.takeRange(1, 7)).isEqualTo(new Range(80, 10, 3));
    assertThat(block.takeRange(1, 1)).isNull();
  }

  @Test
  void takeRangeBelowMinCountTakesNothing() {
    assertThat(block.takeRange(11, 11)).isNull();
    assertThat(block.getUnissuedRange()).isEqualTo(new Range(10, 10, 10));
  }

  @Test
  void lowWatermarkListenerRunsOnceAtMidpoint() {
    block.takeRange(4, 4);
    assertThat(lowWatermarkCount).hasValue(0);
    block.takeRange(1, 1);
    assertThat(lowWatermarkCount).hasValue(1);
    block.takeRange(5, 5);
    assertThat(lowWatermarkCount).hasValue(1);
  }

  @Test
  void tryExtendAcceptsOnlyAdjoiningRange() {
    assertThat(block.tryExtend(new Range(120, 10, 5))).isFalse();
    assertThat(block.tryExtend(new Range(110, 10, 5))).isTrue();
    assertThat(block.getUnissuedRange()).isEqualTo(new Range(10, 10, 15));
  }

  @Test
  void closeReturnsUnissuedValuesAndStopsIssuing() {
    block.takeRange(3, 3);

    assertThat(block.close()).isEqualTo(new Range(40, 10, 7));
    assertThat(block.takeRange(1, 1)).isNull();
  }
}
