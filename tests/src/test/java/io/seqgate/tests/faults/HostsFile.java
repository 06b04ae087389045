package io.seqgate.tests.faults;

import static java.nio.file.StandardOpenOption.WRITE;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Resolves the hosts' names, as {@code /etc/hosts} of the run's private mount namespace. */
final class HostsFile {
  private static final Path SYSTEM_FILE = Path.of("/etc/hosts");

  private final Map<String, String> addressesByName = new LinkedHashMap<>();
  private final String systemEntries;
  private final Path file;
  private int addressCount;

  HostsFile() throws IOException {
    systemEntries = Files.readString(SYSTEM_FILE) + "\n";
    file = TempResources.createFile("hosts", systemEntries);
    Command.of("mount", "--bind", file, SYSTEM_FILE).runAndGetOutput();
  }

  /** Makes {@code name} resolve to a loopback address that no name has had, and returns it. */
  synchronized String assignAddress(String name) {
    addressCount++;
    String address = "127.1.%d.%d".formatted(addressCount / 200, 1 + addressCount % 200);
    addressesByName.put(name, address);
    StringBuilder text = new StringBuilder(systemEntries);
    addressesByName.forEach((key, value) -> text.append("%-16s%s\n".formatted(value, key)));
    try {
      // The lines have fixed offsets and the file is not truncated, so no lookup misses a name.
      Files.writeString(file, text, WRITE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return address;
  }
}
