package io.seqgate.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryCommandsTest {
  @TempDir Path root;

  @Test
  void commandsQuotePathsAndAvoidExistingFiles() throws IOException {
    Path data = root.resolve("it's data");
    RaftStore.init(data, InitOptions.SINGLE_NODE);
    Files.createFile(root.resolve("it's data.jsonl"));

    assertThat(listCommandsAfterCorrupting(data, "boot"))
        .containsExactly(
            "seqgate backup 'ROOT/it'\\''s data-2.jsonl' --data 'ROOT/it'\\''s data'",
            "seqgate restore 'ROOT/it'\\''s data-2.jsonl' --data 'ROOT/it'\\''s data-restored'"
                + " --skip N",
            "seqgate serve --data 'ROOT/it'\\''s data-restored'");
  }

  @Test
  void memberWithoutDataIsReplacedAndNeverBackedUp() throws IOException {
    Path data = root.resolve("data");
    RaftStore.init(data, new InitOptions("n3-00ff", null, "192.0.2.3:7532", 0));

    assertThat(listCommandsAfterCorrupting(data, "boot"))
        .map(command -> command.replaceAll("n3-(?!00ff)[0-9a-f]{4}", "NEW"))
        .containsExactly(
            "seqgate cluster remove n3-00ff",
            "seqgate cluster certificates --out certs --peers NEW=192.0.2.3:7532",
            "seqgate init --data ROOT/data-NEW --node NEW --join 192.0.2.3:7532",
            "seqgate serve --data ROOT/data-NEW",
            "seqgate cluster add NEW 192.0.2.3:7532",
            "seqgate backup ROOT/data.jsonl --data SURVIVOR_DIR",
            "seqgate restore ROOT/data.jsonl --data ROOT/data-restored --skip N",
            "seqgate serve --data ROOT/data-restored");
  }

  @Test
  void mountedDirectoryGetsPlaceholderInsteadOfSiblings() {
    StoreException failure =
        new RecoveryCommands(Path.of("/dev"), null, null)
            .appendTo(StoreException.forUnusableDirectory("/dev is a copy"));

    assertThat(failure)
        .hasMessageContainingAll(
            "PARENT_DIR is a writable directory on persistent storage",
            "seqgate serve --data PARENT_DIR/seqgate-restored");
  }

  @Test
  void unreadableIdentityGivesBothRecoveries() throws IOException {
    Path data = root.resolve("data");
    RaftStore.init(data, InitOptions.SINGLE_NODE);

    assertThat(listCommandsAfterCorrupting(data, "identity"))
        .contains("seqgate cluster remove NAME", "seqgate backup ROOT/data.jsonl --data ROOT/data");
  }

  private List<String> listCommandsAfterCorrupting(Path data, String file) throws IOException {
    Files.writeString(data.resolve(file), "garbled");
    return catchThrowableOfType(StoreException.class, () -> TestStores.open(data))
        .getMessage()
        .lines()
        .filter(line -> line.startsWith("  "))
        .map(line -> line.strip().replace(root.toString(), "ROOT"))
        .toList();
  }
}
