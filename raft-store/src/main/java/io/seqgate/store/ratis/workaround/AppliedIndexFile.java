package io.seqgate.store.ratis.workaround;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Stores the index of the last applied entry in a file of its own.
 *
 * <p>Ratis does not record how far its log reached, so it cannot detect that the end of the log is
 * lost. {@link RaftLogVerifier} detects it by comparing the log with this index.
 *
 * <p>The file is one big-endian long: 48 bits of index and 16 bits of checksum. An update is one
 * store to mapped memory, with no sync. After a process crash the value is exact, because the page
 * cache survives. After a power loss it can be too low, which weakens the check but never rejects a
 * valid log. Confined to Ratis's apply thread.
 */
public final class AppliedIndexFile {
  private static final int CHECKSUM_BITS = 16;

  private final MappedByteBuffer mappedFile;

  private AppliedIndexFile(MappedByteBuffer mappedFile) {
    this.mappedFile = mappedFile;
  }

  public static void create(Path file) throws IOException {
    Files.write(file, ByteBuffer.allocate(Long.BYTES).putLong(encode(-1)).array());
  }

  /** Throws a {@link StoreException} if the file is missing or corrupt. */
  public static AppliedIndexFile open(Path file) throws IOException {
    readIndex(file);
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      return new AppliedIndexFile(channel.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES));
    }
  }

  /**
   * Returns the stored index, or throws a {@link StoreException}. The file is synced when it is
   * created and lies within one sector, so a power loss cannot make it invalid.
   */
  public static long readIndex(Path file) throws IOException {
    if (Files.notExists(file)) {
      throw StoreException.forCorruptFile(file, "the file is missing");
    }
    long stored =
        Files.size(file) == Long.BYTES ? ByteBuffer.wrap(Files.readAllBytes(file)).getLong() : 0;
    if (stored != encode(stored >> CHECKSUM_BITS)) {
      throw StoreException.forCorruptFile(file, "its checksum does not match");
    }
    return stored >> CHECKSUM_BITS;
  }

  public long getIndex() {
    return mappedFile.getLong(0) >> CHECKSUM_BITS;
  }

  /**
   * Stores {@code index} unless the stored index is higher, as it is while the log is replayed
   * after a restart.
   */
  public void advanceTo(long index) {
    if (index > getIndex()) {
      mappedFile.putLong(0, encode(index));
    }
  }

  private static long encode(long index) {
    return index << CHECKSUM_BITS
        | ((index + 2) * 0x9e3779b97f4a7c15L) >>> (Long.SIZE - CHECKSUM_BITS);
  }
}
