package io.seqgate.store.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Since;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.api.Tag;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final Codec<Sample> CODEC = new Codec<>(Sample.class);

  enum Kind {
    @Tag(3)
    ORIGINAL,
    @Tag(5)
    @Since(2)
    ADDED
  }

  record Sample(
      Kind kind,
      @Since(value = 2, defaultValue = 7) long count,
      @Since(2) @OptionalField @Nullable String label) {}

  enum Reordered {
    @Tag(1)
    SECOND,
    @Tag(0)
    FIRST
  }

  enum Untagged {
    ONLY
  }

  record ImplicitlyOptional(@Nullable String label) {}

  @Test
  void olderVersionOmitsAddedComponentsAndReadsTheirDefaults() {
    Sample sample = new Sample(Kind.ORIGINAL, 7, null);

    assertThat(CODEC.encode(sample, 1)).containsExactly(2, 6);
    assertThat(CODEC.decode(new byte[] {2, 6})).isEqualTo(sample);
  }

  @Test
  void newerVersionWritesAddedComponentsAndConstants() {
    Sample sample = new Sample(Kind.ADDED, 1, "a");
    byte[] expected = {4, 10, 2, 2, 2, 'a'};

    assertThat(CODEC.encode(sample, 2)).isEqualTo(expected);
    assertThat(CODEC.decode(expected)).isEqualTo(sample);
  }

  @Test
  void encodeRejectsValueThatOlderVersionCannotRepresent() {
    Sample[] samples = {
      new Sample(Kind.ADDED, 7, null),
      new Sample(Kind.ORIGINAL, 8, null),
      new Sample(Kind.ORIGINAL, 7, "a")
    };
    for (Sample sample : samples) {
      assertThatThrownBy(() -> CODEC.encode(sample, 1))
          .hasMessageEndingWith(
              "requires format version 2 and cannot be written in format version 1");
    }
  }

  @Test
  void decodeRejectsConstantFromLaterVersionThanDeclared() {
    assertThatThrownBy(() -> CODEC.decode(new byte[] {2, 10}))
        .isInstanceOf(Codec.MalformedDataException.class)
        .hasMessage("unknown tag 5 for Kind in format version 1");
  }

  @Test
  void decodeRejectsNewerVersionNamingFoundAndSupportedVersions() {
    assertThatThrownBy(() -> CODEC.decode(new byte[] {6, 6}))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll("Sample has format version 3", "format versions 1 to 2");
  }

  @Test
  void decodeRejectsVersionZeroAsMalformed() {
    assertThatThrownBy(() -> CODEC.decode(new byte[] {0, 6}))
        .isInstanceOf(Codec.MalformedDataException.class);
  }

  @Test
  void constructorRejectsImplicitFormatDeclarations() {
    assertThatThrownBy(() -> new Codec<>(Reordered.class)).hasMessageContaining("out of tag order");
    assertThatThrownBy(() -> new Codec<>(Untagged.class)).hasMessageContaining("has no @Tag");
    assertThatThrownBy(() -> new Codec<>(ImplicitlyOptional.class))
        .hasMessageContaining("@OptionalField");
  }
}
