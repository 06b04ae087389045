package io.seqgate.store.statemachine;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.codec.Codec;

/** Measures the commands that fill a log entry or a message. Thread-safe. */
final class EncodedSize {
  /** Not in {@link Command}, whose initialization would then depend on that of its records. */
  private static final Codec<Command> CODEC = new Codec<>(Command.class);

  private EncodedSize() {}

  static long measure(Command command) {
    return Math.max(
        Command.MIN_ESTIMATED_BYTES, CODEC.encode(command, FormatVersion.LATEST).length);
  }
}
