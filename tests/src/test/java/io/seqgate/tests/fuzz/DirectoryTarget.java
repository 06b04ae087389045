package io.seqgate.tests.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import io.seqgate.store.RaftStore;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.ratis.workaround.VerifiedStorage;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.LmdbKeyValueStore;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * The input describes edits to the files of a real data directory: its identity, database, log,
 * vote and applied index. The startup checks must reject the result, or else the database must have
 * its original contents.
 */
public final class DirectoryTarget {
  private static final Path ROOT = TempResources.createDirectory("fuzz").resolve("data");
  private static final Map<Path, byte[]> VALID_FILES = new TreeMap<>();
  private static String validContents;

  private DirectoryTarget() {}

  public static void fuzzerInitialize() throws IOException {
    RaftStore.create(ROOT, BackupTarget::restoreSample);
    try (Stream<Path> files = Files.walk(ROOT)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!file.toString().endsWith("lock")) {
          VALID_FILES.put(file, Files.readAllBytes(file));
        }
      }
    }
    validContents = openAndDumpContents();
  }

  public static void fuzzerTestOneInput(FuzzedDataProvider input) throws IOException {
    Map<Path, byte[]> files = new TreeMap<>(VALID_FILES);
    List<Path> paths = new ArrayList<>(files.keySet());
    boolean repairChecksum = input.consumeBoolean();
    while (input.remainingBytes() > 0) {
      files.compute(input.pickValue(paths), (name, bytes) -> applyEdit(bytes, input));
    }
    if (repairChecksum) {
      files.compute(ROOT.resolve("identity"), (name, bytes) -> recomputeChecksum(bytes));
    }
    TempResources.deleteRecursively(ROOT);
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.createDirectories(file.getKey().getParent());
      Files.write(file.getKey(), file.getValue());
    }
    try {
      if (!openAndDumpContents().equals(validContents)) {
        throw new AssertionError("startup accepted a database with changed records");
      }
    } catch (StoreException _) {
      // A rejection with a message for the operator is a correct outcome.
    }
  }

  private static byte[] applyEdit(byte[] bytes, FuzzedDataProvider input) {
    int offset = input.consumeInt(0, bytes.length);
    int length = input.consumeInt(0, 16);
    byte[] patch = input.consumeBytes(length);
    byte[] result =
        Arrays.copyOf(bytes, length == 0 ? offset : Math.max(bytes.length, offset + length));
    System.arraycopy(patch, 0, result, offset, patch.length);
    return result;
  }

  /** Makes the checksum match, so that the input reaches the field parser. */
  private static byte[] recomputeChecksum(byte[] identity) {
    String body = new String(identity, ISO_8859_1).replaceFirst("(?s)checksum=.*", "");
    CRC32C crc = new CRC32C();
    crc.update(body.getBytes(ISO_8859_1));
    return "%schecksum=%x\n".formatted(body, crc.getValue()).getBytes(ISO_8859_1);
  }

  private static String openAndDumpContents() throws IOException {
    try (DataDirectory directory = DataDirectory.open(ROOT);
        LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(directory.getDatabaseFile())) {
      VerifiedStorage.verify(directory, keyValueStore);
      return keyValueStore
          .read(reader -> reader.scan(new byte[0], new byte[0], Integer.MAX_VALUE))
          .stream()
          .map(pair -> Arrays.toString(pair.getKey()) + Arrays.toString(pair.getValue()))
          .toList()
          .toString();
    }
  }
}
