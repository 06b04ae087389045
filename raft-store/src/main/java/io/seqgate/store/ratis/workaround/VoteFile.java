package io.seqgate.store.ratis.workaround;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Ratis's file for its term and vote, and a copy that reveals damage to it. Thread-safe. */
final class VoteFile {
  private static final String VOTE_FILE = "raft-meta";
  private static final String VOTE_COPY_FILE = "vote-copy";
  private static final Pattern TERM_LINE = Pattern.compile("(?m)^term=(\\d{1,18})$");
  private static final Pattern VOTED_FOR_LINE = Pattern.compile("(?m)^votedFor=([\\w.-]*)$");

  private final Path path;

  // Guarded by this.
  private String copiedVote = "";

  private record Vote(long term, String votedFor) {
    /** Returns whether a node that has cast this vote can never have cast {@code other} before. */
    boolean contradicts(Vote other) {
      return term < other.term
          || (term == other.term && !other.votedFor.isEmpty() && !votedFor.equals(other.votedFor));
    }
  }

  /** {@code path} is the directory that contains the file. */
  VoteFile(Path path) {
    this.path = path;
  }

  void create() throws IOException {
    DurableFiles.writeAtomically(path.resolve(VOTE_FILE), "term=0\nvotedFor=\n".getBytes(UTF_8));
  }

  /**
   * Returns the persisted term. First restores an empty vote file from its copy; see {@link #sync}.
   * The copy also reveals an altered vote file, which could let the node vote twice in a term.
   */
  long readTerm() throws IOException {
    Path file = path.resolve(VOTE_FILE);
    Path copyFile = path.resolve(VOTE_COPY_FILE);
    if (Files.notExists(file)) {
      throw StoreException.forCorruptFile(file, "the file is missing");
    }
    byte[] copyContent = Files.exists(copyFile) ? Files.readAllBytes(copyFile) : new byte[0];
    if (Files.size(file) == 0 && copyContent.length > 0) {
      DurableFiles.writeAtomically(file, copyContent);
    }
    Vote vote = parseVote(Files.readAllBytes(file));
    if (vote == null) {
      throw StoreException.forCorruptFile(file, "the term or votedFor line is missing or invalid");
    }
    Vote copy = parseVote(copyContent);
    if (copy != null && vote.contradicts(copy)) {
      throw StoreException.forCorruptFile(
          file,
          "its vote (term %d, for \"%s\") cannot follow the one in %s (term %d, for \"%s\")"
              .formatted(
                  vote.term(), vote.votedFor(), VOTE_COPY_FILE, copy.term(), copy.votedFor()));
    }
    return vote.term();
  }

  private static @Nullable Vote parseVote(byte[] content) {
    String text = new String(content, UTF_8);
    Matcher term = TERM_LINE.matcher(text);
    Matcher votedFor = VOTED_FOR_LINE.matcher(text);
    return term.find() && votedFor.find()
        ? new Vote(Long.parseLong(term.group(1)), votedFor.group(1))
        : null;
  }

  /**
   * Syncs the directory, and keeps a copy of the vote file.
   *
   * <p>Ratis persists a term or a vote by writing a temporary file and renaming it. On a full disk
   * the write fails, but Ratis still renames the empty file over the previous vote. Restoring the
   * copy at the next start is safe:
   *
   * <ol>
   *   <li>A node acts on a term or a vote only after this method has returned.
   *   <li>This method returns only once the copy equals the vote file and is durable. If the vote
   *       file is empty, it halts the process.
   *   <li>So the copy holds the last term and vote that the node has acted on.
   * </ol>
   */
  synchronized void sync() {
    try {
      String vote = Files.readString(path.resolve(VOTE_FILE), ISO_8859_1);
      if (vote.isEmpty()) {
        throw new IOException(VOTE_FILE + " is empty: the vote could not be written");
      }
      if (vote.equals(copiedVote)) {
        DurableFiles.sync(path);
      } else {
        DurableFiles.writeAtomically(path.resolve(VOTE_COPY_FILE), vote.getBytes(ISO_8859_1));
        copiedVote = vote;
      }
    } catch (IOException e) {
      throw DurableFiles.haltProcess("cannot sync " + path, e);
    }
  }
}
