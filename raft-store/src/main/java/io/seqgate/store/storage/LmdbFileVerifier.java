package io.seqgate.store.storage;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Verifies an LMDB file without using LMDB. LMDB trusts its pages, so a flipped bit can crash it,
 * hide a key from lookups while a cursor still finds it, or make it reuse a live page. This class
 * traverses the data tree and the free-page tree, checks that the keys are ordered and that no page
 * is referenced twice, and compares the digest. Each instance traverses one file on one thread. The
 * same traversal reads what is left of a corrupt file for {@link SalvagedTables}.
 *
 * <p>The layout of LMDB's structures, as {@code offset field:size}:
 *
 * <pre>
 * page  0 number:8  10 flags:2  12 lower:2  14 upper:2  16 node offsets:2 each, or overflow data
 * node  0 value size:4, or child page:6  4 flags:2  6 key size:2  8 key, then value or its page:8
 * meta  16 magic:4  20 version:4  24 address:8  40 free tree  88 data tree  136 last page:8  144 txn:8
 * tree  0 page size:4  4 flags:2  6 depth:2  32 entries:8  40 root page:8
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer comes from ByteBuffer.allocate.
final class LmdbFileVerifier {
  static final int MIN_PAGE_BYTES = 512;
  static final int MAX_PAGE_BYTES = 65_536;

  private static final int PAGE_HEADER_BYTES = 16;
  private static final int NODE_HEADER_BYTES = 8;
  private static final int META_BYTES = 152;
  private static final int FREE_TREE_OFFSET = 40;
  private static final int DATA_TREE_OFFSET = 88;
  private static final int MAX_DEPTH = 32;
  private static final short BRANCH_PAGE = 1;
  private static final short LEAF_PAGE = 2;
  private static final short OVERFLOW_PAGE = 4;
  private static final short META_PAGE = 8;
  private static final short OVERFLOW_VALUE_FLAG = 1;
  private static final short FREE_TREE_FLAGS = 0x4008; // MDB_INTEGERKEY and MDB_NOSUBDIR.

  private final Path file;
  private final FileChannel channel;

  /** If not null, it receives each data record, and an unreadable node is skipped. */
  private final @Nullable BiConsumer<byte[], byte[]> salvageConsumer;

  private final BitSet usedPages = new BitSet();

  /** One reusable page buffer for each tree depth. */
  private final Map<Integer, ByteBuffer> pageBuffers = new HashMap<>();

  private int pageSize;
  private long lastPage;

  // The state of the current tree traversal.
  private boolean inFreeTree;
  private long recordCount;
  private byte[] lastKey = new byte[0];
  private boolean lastKeyIsSeparator;

  private long digest;
  private @Nullable Checkpoint checkpoint;

  private LmdbFileVerifier(
      Path file, FileChannel channel, @Nullable BiConsumer<byte[], byte[]> salvageConsumer) {
    this.file = file;
    this.channel = channel;
    this.salvageConsumer = salvageConsumer;
  }

  /** Returns the file's checkpoint, or throws a {@link StoreException} if the file is corrupt. */
  static Checkpoint verifyFile(Path file) throws IOException {
    if (Files.notExists(file)) {
      throw StoreException.forCorruptFile(file, "the file is missing");
    }
    try (FileChannel channel = FileChannel.open(file)) {
      return new LmdbFileVerifier(file, channel, null).verifyTrees();
    } catch (IndexOutOfBoundsException _) {
      throw StoreException.forCorruptFile(file, "a record extends past the end of its page");
    }
  }

  /**
   * Passes to {@code consumer} the readable records of the commit whose meta page is at {@code
   * metaOffset}. Returns null if no meta page is there.
   */
  static @Nullable SalvagedTables salvageCommit(
      Path file, int metaOffset, BiConsumer<byte[], byte[]> consumer) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      LmdbFileVerifier verifier = new LmdbFileVerifier(file, channel, consumer);
      verifier.runOrSkip(() -> verifier.salvageDataTree(metaOffset));
      Checkpoint checkpoint = verifier.checkpoint;
      boolean intact = checkpoint != null && checkpoint.digest() == verifier.digest;
      return verifier.lastPage == 0
          ? null
          : new SalvagedTables(file, metaOffset, checkpoint, intact);
    }
  }

  private void salvageDataTree(int metaOffset) throws IOException {
    ByteBuffer meta = readBytes(metaOffset, allocateBuffer(META_BYTES));
    readPageSize(meta);
    requireValidMetaPage(meta);
    lastPage = channel.size() / pageSize;
    verifyTree(meta, DATA_TREE_OFFSET);
  }

  private interface Step {
    void run() throws IOException;
  }

  /** Runs {@code step}. During a salvage, corruption or a read error ends only that step. */
  private void runOrSkip(Step step) throws IOException {
    try {
      step.run();
    } catch (StoreException | IndexOutOfBoundsException | IOException e) {
      if (salvageConsumer == null
          || (e instanceof StoreException failure && failure.getDirectoryProblem() == null)) {
        throw e;
      }
    }
  }

  private Checkpoint verifyTrees() throws IOException {
    ByteBuffer meta = readLatestMetaPage();
    lastPage = meta.getLong(136);
    // Free pages at the end of the file may be unwritten, but there are never many.
    requireValid(
        lastPage >= 1 && lastPage <= 2 * (channel.size() / pageSize) + 1024,
        "the file is too short for its last page number");
    usedPages.set(0, 2);
    verifyTree(meta, DATA_TREE_OFFSET);
    inFreeTree = true;
    verifyTree(meta, FREE_TREE_OFFSET);
    if (checkpoint == null) {
      throw StoreException.forCorruptFile(file, "its checkpoint record is missing or invalid");
    }
    requireValid(checkpoint.digest() == digest, "its records do not match the checkpoint's digest");
    return checkpoint;
  }

  private ByteBuffer readLatestMetaPage() throws IOException {
    ByteBuffer evenMeta = readBytes(0, allocateBuffer(META_BYTES));
    readPageSize(evenMeta);
    ByteBuffer oddMeta = readBytes(pageSize, allocateBuffer(META_BYTES));
    requireValidMetaPage(evenMeta);
    requireValidMetaPage(oddMeta);
    long evenTransactionId = evenMeta.getLong(144);
    long oddTransactionId = oddMeta.getLong(144);
    requireValid(
        evenTransactionId % 2 == 0 && Math.abs(evenTransactionId - oddTransactionId) == 1,
        "the transaction ids of its meta pages are not consecutive");
    return evenTransactionId > oddTransactionId ? evenMeta : oddMeta;
  }

  private void readPageSize(ByteBuffer meta) {
    pageSize = meta.getInt(FREE_TREE_OFFSET);
    requireValid(
        Integer.bitCount(pageSize) == 1 && pageSize >= MIN_PAGE_BYTES && pageSize <= MAX_PAGE_BYTES,
        "its page size is invalid");
  }

  private void requireValidMetaPage(ByteBuffer meta) {
    requireValid(
        meta.getShort(10) == META_PAGE
            && meta.getInt(16) == 0xBEEFC0DE
            && meta.getInt(20) == 1
            && meta.getInt(FREE_TREE_OFFSET) == pageSize
            && meta.getShort(FREE_TREE_OFFSET + 4) == FREE_TREE_FLAGS
            && meta.getShort(DATA_TREE_OFFSET + 4) == 0,
        "a meta page is invalid");
  }

  private void verifyTree(ByteBuffer meta, int treeOffset) throws IOException {
    int depth = meta.getShort(treeOffset + 6);
    long rootPage = meta.getLong(treeOffset + 40);
    requireValid(
        depth >= 0 && depth <= MAX_DEPTH && (depth == 0) == (rootPage == -1),
        "a tree has an invalid depth or root page");
    recordCount = 0;
    if (depth > 0) {
      verifySubtree(rootPage, depth);
    }
    requireValid(
        recordCount == meta.getLong(treeOffset + 32),
        "a tree's record count does not match its meta page");
  }

  private void verifySubtree(long pageNumber, int depth) throws IOException {
    ByteBuffer page = pageBuffers.computeIfAbsent(depth, _ -> allocateBuffer(pageSize));
    readPage(pageNumber, depth == 1 ? LEAF_PAGE : BRANCH_PAGE, page.clear());
    int lower = page.getChar(12);
    int upper = page.getChar(14);
    requireValid(
        lower > PAGE_HEADER_BYTES && lower <= upper && lower % 2 == 0,
        "a page has invalid free-space bounds");
    int minNodeOffset = pageSize;
    for (int slotOffset = PAGE_HEADER_BYTES; slotOffset < lower; slotOffset += 2) {
      int nodeOffset = page.getChar(slotOffset);
      minNodeOffset = Math.min(minNodeOffset, nodeOffset);
      // LMDB ignores the first key of a branch page.
      boolean hasKey = depth == 1 || slotOffset > PAGE_HEADER_BYTES;
      runOrSkip(() -> verifyNode(page, nodeOffset, depth, hasKey));
    }
    requireValid(minNodeOffset == upper, "a page's upper bound does not match its nodes");
  }

  private void verifyNode(ByteBuffer page, int nodeOffset, int depth, boolean hasKey)
      throws IOException {
    long sizeOrChildPage = page.getChar(nodeOffset) | (long) page.getChar(nodeOffset + 2) << 16;
    int flags = page.getChar(nodeOffset + 4);
    int keyEnd = nodeOffset + NODE_HEADER_BYTES + page.getChar(nodeOffset + 6);
    requireValid(keyEnd <= pageSize, "a key extends past the end of its page");
    if (!inFreeTree && hasKey) {
      verifyKeyOrder(
          Arrays.copyOfRange(page.array(), nodeOffset + NODE_HEADER_BYTES, keyEnd), depth > 1);
    }
    if (depth > 1) {
      verifySubtree(sizeOrChildPage | (long) flags << 32, depth - 1);
    } else if (flags == OVERFLOW_VALUE_FLAG) {
      verifyRecord(
          readOverflowPages(page.getLong(keyEnd), sizeOrChildPage),
          PAGE_HEADER_BYTES,
          (int) sizeOrChildPage);
    } else {
      requireValid(
          flags == 0 && keyEnd + sizeOrChildPage <= pageSize,
          "a value has invalid flags or extends past the end of its page");
      verifyRecord(page, keyEnd, (int) sizeOrChildPage);
    }
  }

  /**
   * A separator key is greater than all keys to its left, and at most the first key to its right.
   */
  private void verifyKeyOrder(byte[] key, boolean isSeparator) {
    int comparison = Arrays.compareUnsigned(lastKey, key);
    // A salvage inserts the records anew, so their order does not matter.
    requireValid(
        salvageConsumer != null || comparison < 0 || (comparison == 0 && lastKeyIsSeparator),
        "its keys are out of order");
    lastKey = key;
    lastKeyIsSeparator = isSeparator;
  }

  private void verifyRecord(ByteBuffer page, int offset, int length) {
    recordCount++;
    if (inFreeTree) {
      long freePageCount = page.getLong(offset);
      requireValid(
          freePageCount >= 0 && freePageCount < length / Long.BYTES,
          "a free-page list has an invalid length");
      for (int i = 1; i <= freePageCount; i++) {
        markPageUsed(page.getLong(offset + i * Long.BYTES));
      }
    } else if (Arrays.equals(lastKey, Checkpoint.KEY)) {
      checkpoint =
          Checkpoint.decode(Arrays.copyOfRange(page.array(), offset, offset + length), file);
    } else {
      int keyCrc = Checkpoint.computeCrc(lastKey, 0, lastKey.length);
      digest += Checkpoint.mixCrcs(keyCrc, Checkpoint.computeCrc(page.array(), offset, length));
      if (salvageConsumer != null) {
        salvageConsumer.accept(lastKey, Arrays.copyOfRange(page.array(), offset, offset + length));
      }
    }
  }

  private ByteBuffer readOverflowPages(long pageNumber, long length) throws IOException {
    requireValid(length < Math.min(channel.size(), 1 << 30), "a value is larger than the file");
    ByteBuffer buffer = allocateBuffer(PAGE_HEADER_BYTES + (int) length);
    readPage(pageNumber, OVERFLOW_PAGE, buffer);
    long pageCount = buffer.getInt(12);
    requireValid(
        pageCount * pageSize >= PAGE_HEADER_BYTES + length,
        "a value extends past its overflow pages");
    for (long i = 1; i < pageCount; i++) {
      markPageUsed(pageNumber + i);
    }
    return buffer;
  }

  private void readPage(long pageNumber, short expectedFlags, ByteBuffer page) throws IOException {
    markPageUsed(pageNumber);
    readBytes(pageNumber * pageSize, page);
    requireValid(
        page.getLong(0) == pageNumber && page.getShort(10) == expectedFlags,
        "a page has an unexpected number or type");
  }

  private void markPageUsed(long pageNumber) {
    requireValid(pageNumber >= 0 && pageNumber <= lastPage, "a page number is out of range");
    requireValid(!usedPages.get((int) pageNumber), "a page is referenced twice");
    usedPages.set((int) pageNumber);
  }

  private static ByteBuffer allocateBuffer(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.nativeOrder());
  }

  /** Fills {@code buffer} from the file offset {@code position}, and returns it. */
  private ByteBuffer readBytes(long position, ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      requireValid(
          channel.read(buffer, position + buffer.position()) >= 0, "the file is truncated");
    }
    return buffer;
  }

  private void requireValid(boolean condition, String reason) {
    if (!condition) {
      throw StoreException.forCorruptFile(file, reason);
    }
  }
}
