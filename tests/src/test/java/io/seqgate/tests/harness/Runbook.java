package io.seqgate.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The code blocks of the runbook, {@code docs/backup.md}, in the order of the page. */
public enum Runbook {
  TAKE_BACKUP("Taking backups"),
  SET_DIRECTORY_ASIDE("All nodes lost"),
  RESTORE_WITH_SKIP("All nodes lost"),
  RESTORE_WITHOUT_INVOICE_GAP("All nodes lost"),
  ADVANCE_PAST_USED_VALUES("All nodes lost"),
  READ_DIRECTORY("A majority lost"),
  REMOVE_NODE("A damaged disk"),
  INIT_NEW_NODE("A damaged disk"),
  ADD_NODE("A damaged disk"),
  MOVE_STORE("Moving a store"),
  FIND_DROPPED_POSITION("An accidental DROP"),
  RECREATE_DROPPED_SEQUENCE("An accidental DROP");

  private static final Pattern HEADING_OR_BLOCK =
      Pattern.compile("(?ms)^## (?<heading>[^\n]+)|^ *```(?:sh|sql)\n(?<code>.*?)^ *```");

  private final String heading;

  Runbook(String heading) {
    this.heading = heading;
  }

  /** Returns the block's text. Fails unless the page has exactly the blocks of this enum. */
  public String readCode() {
    List<String> headings = new ArrayList<>();
    List<String> blocks = new ArrayList<>();
    Matcher match = HEADING_OR_BLOCK.matcher(readPage());
    for (String current = ""; match.find() && !current.equals("Reference"); ) {
      if (match.group("code") == null) {
        current = match.group("heading");
      } else {
        headings.add(current);
        blocks.add(match.group("code"));
      }
    }
    assertThat(headings).isEqualTo(Stream.of(values()).map(step -> step.heading).toList());
    return blocks.get(List.of(values()).indexOf(this));
  }

  /** Returns a shell that runs the block, and fails at the first error or unset variable. */
  public Command newCommand(Path workingDirectory) {
    return SeqgateNode.newCommandWith(Path.of("sh"), "-euc", readCode())
        .withEnvironment(
            "PATH", SeqgateNode.LAUNCHER.getParent() + File.pathSeparator + System.getenv("PATH"))
        .withWorkingDirectory(workingDirectory);
  }

  private static String readPage() {
    try {
      return Files.readString(ProgramLocator.CHECKOUT.resolve("docs/backup.md"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
