package io.seqgate.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.history.Allocation;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestoreTest {
  @Test
  void listUnresolvedCallsOmitsKeyWithResultBeforeRestore() {
    List<Allocation> history =
        List.of(
            new Allocation(11, 12, "resolved", 1, null),
            new Allocation(13, 14, "resolved", 1, 1L),
            new Allocation(15, 16, "unresolved", 2, null),
            new Allocation(21, 22, "unresolved", 2, 7L));

    assertThat(new Restore(10, 20).listUnresolvedCalls(history))
        .containsExactly(new Allocation(15, 16, null, 2, null));
  }

  @ParameterizedTest
  @CsvSource({
    "15, 25, 7, k'", // first returned after the backup
    "15, 25, 1, k", // the backup had it nevertheless
    "5, 25, 7, k", // returned before the backup
    "12, 15, 7, k", // two results from the old store
    "22, 25, 7, k" // two results from the new store
  })
  void renameLostKeysAllowsSecondResultOnlyForKeyNewerThanBackup(
      long firstNanos, long retryNanos, long retryValue, String expectedKey) {
    List<Allocation> history =
        List.of(
            new Allocation(firstNanos, firstNanos, "k", 1, 1L),
            new Allocation(retryNanos, retryNanos, "k", 1, retryValue));

    assertThat(new Restore(10, 20).renameLostKeys(history))
        .map(Allocation::key)
        .containsExactly("k", expectedKey);
  }
}
