package io.seqgate.tests.fuzz;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.codec.Codec;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.state.OutstandingReservation;
import io.seqgate.store.statemachine.LogEntry;
import io.seqgate.store.statemachine.ReplicatedMetadata;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The first byte selects a codec. Any value that decodes must survive encoding and decoding. */
public final class RecordsTarget {
  private static final List<Codec<?>> CODECS =
      List.of(
          LogEntry.CODEC,
          Message.CODEC,
          new Codec<>(CatalogEntry.class),
          new Codec<>(EntryName.class),
          new Codec<>(Receipt.class),
          new Codec<>(Gap.class),
          new Codec<>(OutstandingReservation.class),
          new Codec<>(ReplicatedMetadata.Snapshot.class));

  private RecordsTarget() {}

  /** Returns format versions followed by zeros, which at the right length are valid records. */
  static List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte codecIndex = 0; codecIndex < CODECS.size(); codecIndex++) {
      for (int version = FormatVersion.INITIAL; version <= FormatVersion.LATEST; version++) {
        byte zigzagVersion = (byte) (2 * version);
        for (int length = 2; length < 26; length++) {
          seeds.add(Arrays.copyOf(new byte[] {codecIndex, zigzagVersion}, length));
        }
      }
    }
    return seeds;
  }

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length > 0) {
      assertRoundTrip(CODECS.get(Math.floorMod(input[0], CODECS.size())), input);
    }
  }

  private static <T> void assertRoundTrip(Codec<T> codec, byte[] input) {
    T value;
    try {
      value = codec.decode(ByteBuffer.wrap(input, 1, input.length - 1));
    } catch (Codec.MalformedDataException | StoreException _) {
      return;
    }
    if (!codec.decode(codec.encode(value, FormatVersion.LATEST)).equals(value)) {
      throw new AssertionError("encoding and decoding changed the value " + value);
    }
  }
}
