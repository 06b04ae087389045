package io.seqgate.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.type;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BackupFileTest {
  private static final CatalogEntry SCHEMA =
      new CatalogEntry(
          16384,
          new EntryName(EntryName.SCHEMAS_PARENT_ID, "shop"),
          1,
          Map.of("owner", "6171"),
          null,
          5,
          6);
  private static final CatalogEntry SEQUENCE =
      new CatalogEntry(
          16385,
          new EntryName(16384, "né\n\""),
          2,
          Map.of(),
          new SequenceState(SequenceOptions.COUNTER, 41, true, 3),
          7,
          8);
  private static final Gap GAP = new Gap(16385, new Range(2, 1, 9), Gap.Reason.LEADER_LOST, 9);
  private static final SequenceReceipt RECEIPT =
      new SequenceReceipt(16385, new Receipt("order-é", new Range(30, 2, 4), 10));
  private static final SnapshotRecord END = new SnapshotRecord.End(16400);
  private static final List<SnapshotRecord> CONTENTS = List.of(SCHEMA, SEQUENCE, GAP, RECEIPT, END);

  /** Users keep backups for years: a change that breaks these files needs a new format version. */
  private static final Path VERSION_1 = Path.of("src/test/resources/backup-version-1.jsonl");

  private static final Path VERSION_2 = Path.of("src/test/resources/backup-version-2.jsonl");

  @Test
  void version1FileIsWrittenAndRead() throws IOException {
    assertWrittenAndRead(VERSION_1, 1, List.of(SCHEMA, SEQUENCE, GAP, END));
  }

  @Test
  void version2FileIsWrittenAndRead() throws IOException {
    assertWrittenAndRead(VERSION_2, 2, CONTENTS);
  }

  private static void assertWrittenAndRead(Path file, int version, List<SnapshotRecord> records)
      throws IOException {
    StringWriter text = new StringWriter();
    BackupWriter writer = new BackupWriter(text, version, Instant.EPOCH, Completeness.COMPLETE);
    for (SnapshotRecord record : records) {
      writer.accept(record);
    }

    assertThat(text).hasToString(Files.readString(file));
    assertThat(readBackup(Files.readAllBytes(file))).isEqualTo(records);
  }

  @Test
  void readMapsEachKeyToItsComponent() throws IOException {
    String body =
        """
        {"format":"seqgate-backup","version":1,"taken_at":"1970-01-01T00:00:00Z"}
        {"entry":{"id":20001,"name":{"parent":20002,"text":"s"},"revision":3,"attributes":{},\
        "sequence":{"options":{"bits":32,"start":40,"increment":5,"min_value":6,"max_value":700,\
        "cycle":true,"block_size":8,"ordered":false},"last_value":90,"called":true,\
        "incarnation":10},"created_at_micros":11,"updated_at_micros":12}}
        {"gap":{"sequence_id":13,"range":{"first":14,"increment":15,"count":16},\
        "reason":"NODE_LOST","recorded_at_micros":17}}
        {"next_id":20003}
        """;

    List<SnapshotRecord> contents = readBackup(appendChecksum(body));

    assertThat(contents.getFirst())
        .asInstanceOf(type(CatalogEntry.class))
        .returns(20001L, CatalogEntry::id)
        .returns(20002L, entry -> entry.name().parentId())
        .returns(3L, CatalogEntry::revision)
        .returns(11L, CatalogEntry::createdAtMicros)
        .returns(12L, CatalogEntry::updatedAtMicros)
        .extracting(CatalogEntry::sequence)
        .returns(90L, SequenceState::lastValue)
        .returns(10L, SequenceState::incarnation)
        .extracting(SequenceState::options)
        .returns(32, SequenceOptions::bitWidth)
        .returns(40L, SequenceOptions::start)
        .returns(5L, SequenceOptions::increment)
        .returns(6L, SequenceOptions::minValue)
        .returns(700L, SequenceOptions::maxValue)
        .returns(true, SequenceOptions::cycle)
        .returns(8L, SequenceOptions::blockSize)
        .returns(false, SequenceOptions::ordered);
    assertThat(contents.get(1))
        .asInstanceOf(type(Gap.class))
        .returns(13L, Gap::sequenceId)
        .returns(Gap.Reason.NODE_LOST, Gap::reason)
        .returns(17L, Gap::recordedAtMicros)
        .extracting(Gap::range)
        .returns(14L, Range::first)
        .returns(15L, Range::increment)
        .returns(16L, Range::count);
  }

  private static byte[] appendChecksum(String body) {
    BackupFile.Checksum checksum = new BackupFile.Checksum();
    body.lines().forEach(checksum::addLine);
    return (body + BackupFile.JSON.writeValueAsString(checksum.toLine())).getBytes(UTF_8);
  }

  @Test
  void readAcceptsByteOrderMarkCrlfAndBlankLines() throws IOException {
    String saved = "\uFEFF\r\n" + Files.readString(VERSION_2).replace("\n", "\r\n\r\n");

    assertThat(readBackup(saved.getBytes(UTF_8))).isEqualTo(CONTENTS);
  }

  @Test
  void readRejectsTruncationOrChangeAtEveryByte() throws IOException {
    byte[] original = Files.readAllBytes(VERSION_2);
    for (int offset = 0; offset < original.length - 1; offset++) {
      byte[] changed = original.clone();
      changed[offset] ^= 1;
      assertRejected(changed, "");
      assertRejected(Arrays.copyOf(original, offset), "");
    }
  }

  @Test
  void readErrorNamesCause() throws IOException {
    String original = Files.readString(VERSION_2);
    Map.of(
            original.replace(":41,", ":40,"),
            "checksum does not match",
            original.replaceFirst("\\{\"gap.*\n", ""),
            "checksum does not match",
            original.replaceFirst("\\{\"sha256.*\n", ""),
            "is cut off",
            original + original,
            "goes on after its checksum",
            original.replace("\"version\":2", "\"version\":3"),
            "backup has format version 3, and this Seqgate reads versions 1 to 2",
            original.replace("order-é", "é".repeat(128)),
            "its key has more than 255 bytes",
            new String(appendChecksum(original.replaceFirst("(?s)\\{\"next_id.*", "")), UTF_8),
            "is not next_id",
            "CREATE SEQUENCE s;",
            "is not a Seqgate backup")
        .forEach((text, expectedMessage) -> assertRejected(text.getBytes(UTF_8), expectedMessage));
  }

  private void assertRejected(byte[] bytes, String expectedMessage) {
    assertThatThrownBy(() -> readBackup(bytes))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(expectedMessage);
  }

  private static List<SnapshotRecord> readBackup(byte[] bytes) throws IOException {
    List<SnapshotRecord> contents = new ArrayList<>();
    BackupReader.read("backup", new ByteArrayInputStream(bytes), contents::add);
    return contents;
  }
}
