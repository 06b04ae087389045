package io.seqgate.pgwire.message;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Decodes messages, and caches short ones by their bytes. Clients repeat the same few messages, so
 * most need no decoding or allocation, and the session receives the same String instances, whose
 * hash codes are already computed. Each event loop has one cache for all its connections, confined
 * to its thread.
 */
public final class FrontendMessageCache {
  private static final int SLOT_COUNT = 1024;
  private static final int MAX_CACHED_BYTES = 1024;
  private static final FastThreadLocal<FrontendMessageCache> THREAD_CACHE =
      new FastThreadLocal<>() {
        @Override
        protected FrontendMessageCache initialValue() {
          return new FrontendMessageCache();
        }
      };

  /** A decoded message together with its bytes. */
  public static final class DecodedMessage {
    private final byte[] bytes;
    private final FrontendMessage message;

    private DecodedMessage(byte[] bytes) {
      this.bytes = bytes;
      this.message = FrontendMessage.decode(bytes);
    }

    public FrontendMessage getMessage() {
      return message;
    }

    public int size() {
      return bytes.length;
    }

    /** Returns whether {@code input} contains a complete copy of this message at {@code index}. */
    public boolean matchesAt(ByteBuf input, int index) {
      if (input.writerIndex() - index < bytes.length) {
        return false;
      }
      for (int i = 0; i < bytes.length; i++) {
        if (input.getByte(index + i) != bytes[i]) {
          return false;
        }
      }
      return true;
    }
  }

  private final @Nullable DecodedMessage[] slots = new DecodedMessage[SLOT_COUNT];
  private final byte[] scratch = new byte[MAX_CACHED_BYTES];
  private final CRC32C hash = new CRC32C();

  private FrontendMessageCache() {}

  public static FrontendMessageCache getForCurrentThread() {
    return THREAD_CACHE.get();
  }

  /**
   * Decodes the message of {@code size} bytes, including its header, that starts at {@code index}.
   */
  public DecodedMessage decode(ByteBuf input, int index, int size) {
    if (size > MAX_CACHED_BYTES) {
      return new DecodedMessage(ByteBufUtil.getBytes(input, index, size));
    }
    input.getBytes(index, scratch, 0, size);
    hash.reset();
    hash.update(scratch, 0, size);
    int slot = (int) hash.getValue() & (SLOT_COUNT - 1);
    // The cache is two-way set-associative, so that two frequent messages with the same slot do
    // not keep evicting each other.
    DecodedMessage first = slots[slot];
    if (first != null && matchesScratch(first, size)) {
      return first;
    }
    DecodedMessage second = slots[slot ^ 1];
    if (second != null && matchesScratch(second, size)) {
      return second;
    }
    DecodedMessage decoded = new DecodedMessage(Arrays.copyOf(scratch, size));
    if (first != null) {
      slots[slot ^ 1] = first;
    }
    slots[slot] = decoded;
    return decoded;
  }

  private boolean matchesScratch(DecodedMessage cached, int size) {
    return Arrays.equals(cached.bytes, 0, cached.bytes.length, scratch, 0, size);
  }
}
