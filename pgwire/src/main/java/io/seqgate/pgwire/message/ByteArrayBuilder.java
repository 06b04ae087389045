package io.seqgate.pgwire.message;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.concurrent.FastThreadLocal;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A growable array of outgoing bytes. Filling a plain array and copying it once is faster than many
 * small bounds-checked writes to a {@link ByteBuf}. The array comes from a per-thread pool of one
 * and returns to it when drained, so an idle connection holds none. Confined to the event loop.
 */
final class ByteArrayBuilder {
  private static final VarHandle SHORT =
      MethodHandles.byteArrayViewVarHandle(short[].class, BIG_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, BIG_ENDIAN);

  private static final byte[] EMPTY = {};
  private static final int INITIAL_CAPACITY = 128;
  private static final int MAX_POOLED_BYTES = 128 << 10;
  private static final int MAX_BUFFER_BYTES = 64 << 10;
  private static final int MAX_UNUSED_BYTES = 1024;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();

  /** The two ASCII digits of each number below 100. */
  private static final int[] DIGIT_PAIRS =
      IntStream.range(0, 100).map(pair -> ('0' + pair / 10) << 8 | ('0' + pair % 10)).toArray();

  private static final FastThreadLocal<byte[]> POOLED_ARRAY =
      new FastThreadLocal<>() {
        @Override
        protected byte[] initialValue() {
          return EMPTY;
        }
      };

  private byte[] array = EMPTY;
  private int size;

  int size() {
    return size;
  }

  void truncate(int newSize) {
    size = newSize;
  }

  /**
   * Moves the contents into new buffers. They are small, so that memory is released as the client
   * reads.
   */
  void drain(ByteBufAllocator allocator, Consumer<ByteBuf> consumer) {
    byte[] contents = array;
    int byteCount = size;
    array = EMPTY;
    size = 0;
    for (int offset = 0; offset < byteCount; offset += MAX_BUFFER_BYTES) {
      int length = Math.min(MAX_BUFFER_BYTES, byteCount - offset);
      consumer.accept(allocator.ioBuffer(length).writeBytes(contents, offset, length));
    }
    returnToPool(contents);
  }

  /** Returns a mostly unused array to the pool, because the contents will stay for a while. */
  void trimToSize() {
    if (array.length > MAX_UNUSED_BYTES + 2 * size) {
      byte[] contents = array;
      array = Arrays.copyOf(contents, size);
      returnToPool(contents);
    }
  }

  private static void returnToPool(byte[] unused) {
    if (unused.length <= MAX_POOLED_BYTES && unused.length > POOLED_ARRAY.get().length) {
      POOLED_ARRAY.set(unused);
    }
  }

  ByteArrayBuilder appendInt8(int value) {
    int offset = extendBy(Byte.BYTES);
    array[offset] = (byte) value;
    return this;
  }

  ByteArrayBuilder appendInt16(int value) {
    int offset = extendBy(Short.BYTES);
    SHORT.set(array, offset, (short) value);
    return this;
  }

  ByteArrayBuilder appendInt32(int value) {
    setInt32(extendBy(Integer.BYTES), value);
    return this;
  }

  void setInt32(int offset, int value) {
    INT.set(array, offset, value);
  }

  ByteArrayBuilder appendBytes(byte[] value) {
    int offset = extendBy(value.length);
    System.arraycopy(value, 0, array, offset, value.length);
    return this;
  }

  /** Appends {@code value} in UTF-8, without allocating if it is ASCII. */
  ByteArrayBuilder appendText(String value) {
    int offset = extendBy(value.length());
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c > Byte.MAX_VALUE) {
        truncate(offset);
        return appendBytes(value.getBytes(UTF_8));
      }
      array[offset + i] = (byte) c;
    }
    return this;
  }

  ByteArrayBuilder appendDecimal(long value) {
    if (value < 0) {
      return appendText(Long.toString(value));
    }
    // 1233 / 4096 is just below log10(2), so the estimate is the digit count or one less.
    int estimate = ((Long.SIZE - Long.numberOfLeadingZeros(value)) * 1233) >>> 12;
    int digitCount = Math.max(1, value < POWERS_OF_TEN[estimate] ? estimate : estimate + 1);
    int startOffset = extendBy(digitCount);
    long remaining = value;
    for (int offset = startOffset + digitCount - 2; offset >= startOffset; offset -= 2) {
      SHORT.set(array, offset, (short) DIGIT_PAIRS[(int) (remaining % 100)]);
      remaining /= 100;
    }
    if (digitCount % 2 == 1) {
      array[startOffset] = (byte) ('0' + remaining);
    }
    return this;
  }

  /** Extends the contents by {@code count} bytes, and returns the offset of the first. */
  private int extendBy(int count) {
    if (count > array.length - size) {
      grow(size + count);
    }
    int offset = size;
    size += count;
    return offset;
  }

  private void grow(int minCapacity) {
    byte[] pooledArray = POOLED_ARRAY.get();
    if (pooledArray.length >= minCapacity) {
      POOLED_ARRAY.set(EMPTY);
      System.arraycopy(array, 0, pooledArray, 0, size);
      array = pooledArray;
    } else {
      array =
          Arrays.copyOf(array, Math.max(minCapacity, Math.max(INITIAL_CAPACITY, 2 * array.length)));
    }
  }
}
