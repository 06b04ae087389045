package io.seqgate.tests.faults;

import static io.seqgate.tests.faults.PowerLossSimulator.SECTOR_BYTES;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways in which a disk corrupts one sector of a stopped node's directory. */
enum Corruption {
  ZEROED_SECTOR,
  RANDOM_SECTOR,
  FLIPPED_BIT;

  /** Corrupts a random sector that holds data, and returns its location. */
  String corruptDirectory(Path directory, Random random) throws IOException {
    Path file = pickFile(directory, random);
    byte[] content = Files.readAllBytes(file);
    int[] dataOffsets = IntStream.range(0, content.length).filter(i -> content[i] != 0).toArray();
    int offset = dataOffsets.length == 0 ? 0 : dataOffsets[random.nextInt(dataOffsets.length)];
    int sectorStart = offset - offset % SECTOR_BYTES;
    int sectorEnd = Math.min(content.length, sectorStart + SECTOR_BYTES);
    switch (this) {
      case ZEROED_SECTOR -> Arrays.fill(content, sectorStart, sectorEnd, (byte) 0);
      case RANDOM_SECTOR ->
          IntStream.range(sectorStart, sectorEnd)
              .forEach(i -> content[i] = (byte) random.nextInt());
      case FLIPPED_BIT -> content[offset] ^= (byte) (1 << random.nextInt(Byte.SIZE));
    }
    Files.write(file, content);
    return "%s at offset %d of %s".formatted(this, offset, directory.relativize(file));
  }

  /** Half of the picks are the open log segment, where corruption resembles a torn write. */
  private static Path pickFile(Path directory, Random random) throws IOException {
    List<Path> files;
    try (Stream<Path> paths = Files.walk(directory)) {
      files =
          paths
              .filter(path -> Files.isRegularFile(path) && path.toFile().length() > 0)
              .sorted()
              .toList();
    }
    Path anyFile = files.get(random.nextInt(files.size()));
    boolean prefersOpenSegment = random.nextBoolean();
    return files.stream()
        .filter(file -> prefersOpenSegment && file.toString().contains("log_inprogress"))
        .findAny()
        .orElse(anyFile);
  }
}
