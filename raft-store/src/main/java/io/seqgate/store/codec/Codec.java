package io.seqgate.store.codec;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.FormatVersion;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes values of one type. The encoded form is the {@link FormatVersion}, followed
 * by the record's components in declaration order, without names. Renaming is therefore safe and
 * reordering is not; {@code FormatVersion1Test} and {@code FormatVersion2Test} pin the order.
 *
 * <p>Equal values encode to equal bytes in the same version. Thread-safe.
 */
public final class Codec<T> {
  private final Class<T> type;
  private final String description;
  private final TypeSerializer serializer;

  /** See {@link TypeSerializer} for the supported types. */
  public Codec(Class<T> type) {
    this.type = type;
    this.description = "an encoded " + type.getSimpleName();
    this.serializer = TypeSerializer.of(type);
  }

  /**
   * Encodes {@code value} in {@code formatVersion}, normally the store's current version.
   *
   * @throws IllegalArgumentException if {@code value} uses something that a later version added
   */
  public byte[] encode(T value, int formatVersion) {
    BinaryWriter output = new BinaryWriter(formatVersion);
    serializer.write(output, value);
    return output.toByteArray();
  }

  public T decode(byte[] bytes) {
    return decode(ByteBuffer.wrap(bytes));
  }

  /**
   * Decodes all the remaining bytes of {@code buffer}, in the version that they declare. A version
   * that is too new is rejected by {@link FormatVersion#rejectIfNewer}.
   *
   * @throws MalformedDataException if the bytes are not exactly one value of the type
   */
  public T decode(ByteBuffer buffer) {
    T value = type.cast(requireNonNull(serializer.read(new BinaryReader(buffer, description))));
    if (buffer.hasRemaining()) {
      throw new MalformedDataException(
          "%d trailing bytes after %s".formatted(buffer.remaining(), description));
    }
    return value;
  }

  /** The bytes are not a value of the expected type. */
  public static final class MalformedDataException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MalformedDataException(String message) {
      this(message, null);
    }

    MalformedDataException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }
}
