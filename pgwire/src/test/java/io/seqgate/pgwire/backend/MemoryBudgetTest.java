package io.seqgate.pgwire.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final long MB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(100 * MB);
  private final List<String> revokedNames = new ArrayList<>();
  private final MemoryAccount large = openAccount("large", 50 * MB);
  private final MemoryAccount medium = openAccount("medium", 40 * MB);
  private final MemoryAccount small = openAccount("small", 10 * MB);

  @Test
  void growthPastLimitRevokesOnlyLargestAccount() {
    small.addBytes(1);
    small.addBytes(20 * MB);

    assertThat(revokedNames).containsExactly("large");
    assertThat(large.isRevoked()).isTrue();
    assertThat(large.newRevocationError().detail()).contains("51200 kB of the 102400 kB");
  }

  @Test
  void largeGrowthIsRevokedWhileRevokedMemoryIsStillHeld() {
    small.addBytes(20 * MB);
    small.addBytes(6 * MB);

    assertThat(revokedNames).containsExactly("large", "small");
  }

  @Test
  void revocationEndsWhenOthersRelease() {
    small.addBytes(1);
    medium.close();

    assertThat(large.isRevoked()).isFalse();
  }

  @Test
  void revocationEndsWhenAccountReleasesHalf() {
    small.addBytes(1);
    large.addBytes(-25 * MB);
    small.addBytes(25 * MB);

    assertThat(large.isRevoked()).isFalse();
    assertThat(revokedNames).containsExactly("large", "medium");
  }

  @Test
  void cachesFillQuarterAndAreNeverRevoked() {
    large.addBytes(-24 * MB);
    medium.setCacheBytes(24 * MB);
    assertThat(large.hasRoomForCaches()).isTrue();

    small.setCacheBytes(80 * MB);

    assertThat(large.hasRoomForCaches()).isFalse();
    assertThat(budget.getUsedBytes()).isEqualTo(101 * MB);
    assertThat(revokedNames).containsExactly("medium");
  }

  @Test
  void smallOscillationDoesNotChangeCharge() {
    medium.close();
    MemoryAccount.Charge charge = small.newCharge();
    charge.setBytes(8200);

    charge.setBytes(6000);

    assertThat(budget.getUsedBytes()).isEqualTo(60 * MB + 8192);
  }

  @Test
  void closedAccountHoldsNothingAndCannotGrow() {
    large.setCacheBytes(MB);
    large.close();
    large.addBytes(-50 * MB);
    large.setCacheBytes(2 * MB);

    assertThat(budget.getUsedBytes()).isEqualTo(50 * MB);
    assertThat(large.isRevoked()).isTrue();
  }

  @Test
  void connectionsBeyondHalfOfLimitAreRejected() {
    MemoryAccount first = budget.openAccount(50 * MB, () -> {});
    assertThatThrownBy(() -> budget.openAccount(1, () -> {}))
        .isInstanceOf(ClientErrorException.class);

    first.close();

    assertThat(budget.openAccount(1, () -> {}).isRevoked()).isFalse();
  }

  private MemoryAccount openAccount(String name, long bytes) {
    MemoryAccount account = budget.openAccount(0, () -> revokedNames.add(name));
    account.addBytes(bytes);
    return account;
  }
}
