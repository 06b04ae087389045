package io.seqgate.store.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The latest runs of a data directory, oldest first. Never empty. */
public record BootHistory(List<Boot> boots) {
  static final int MAX_BOOT_COUNT = 100;

  public BootHistory {
    boots = List.copyOf(boots);
  }

  /** Returns the history of a directory that is new, or was written by the first release. */
  static BootHistory startingAt(long bootNumber) {
    return new BootHistory(List.of(newBoot(bootNumber, -1)));
  }

  private static Boot newBoot(long number, long appliedIndex) {
    return new Boot(number, UUID.randomUUID().getLeastSignificantBits(), appliedIndex);
  }

  public Boot getCurrent() {
    return boots.getLast();
  }

  /**
   * Returns whether the directory descends from {@code observed}, a state in which a peer once saw
   * this node. A node announces a state only once it is durable, so a crash never makes this false.
   * A revert or a clone does: its history lacks the later runs of the original, or the run in which
   * it was copied ends at a lower index. A state that is older than a full history counts as an
   * ancestor.
   */
  public boolean descendsFrom(Boot observed) {
    return (boots.size() >= MAX_BOOT_COUNT && observed.number() < boots.getFirst().number())
        || boots.stream()
            .anyMatch(
                boot -> boot.isSameRun(observed) && boot.appliedIndex() >= observed.appliedIndex());
  }

  BootHistory withNextBoot(long bootNumber) {
    List<Boot> next = new ArrayList<>(boots);
    next.add(newBoot(bootNumber, getCurrent().appliedIndex()));
    return new BootHistory(next.subList(Math.max(0, next.size() - MAX_BOOT_COUNT), next.size()));
  }

  BootHistory withoutCurrentBoot() {
    return new BootHistory(boots.subList(0, boots.size() - 1));
  }

  /** The index never decreases, although a node reports a lower one while it replays its log. */
  BootHistory withAppliedIndex(long appliedIndex) {
    Boot current = getCurrent();
    List<Boot> next = new ArrayList<>(boots);
    next.set(
        next.size() - 1,
        new Boot(current.number(), current.id(), Math.max(appliedIndex, current.appliedIndex())));
    return new BootHistory(next);
  }

  String format() {
    return boots.stream().map(Boot::format).collect(Collectors.joining(","));
  }

  static BootHistory parse(String text) {
    return new BootHistory(Stream.of(text.split(",", -1)).map(Boot::parse).toList());
  }
}
