package io.seqgate.gateway.migrate;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The actions of an import. Planning changes nothing, and detects the errors that would otherwise
 * stop the import part-way.
 *
 * @param withDifferentOptions the sequences that exist in Seqgate with different options, which
 *     they keep
 */
record ImportPlan(
    List<SourceSequence> toCreate,
    List<SourceSequence> toAdvance,
    List<SourceSequence> toKeep,
    List<SourceSequence> withDifferentOptions) {

  /**
   * A sequence that already exists in Seqgate.
   *
   * @param lastIssued null if it has issued no value
   */
  record ExistingSequence(
      long increment, long minValue, long maxValue, boolean cycle, @Nullable Long lastIssued) {}

  /**
   * Compares each source sequence with the one in Seqgate that has its {@link
   * SourceSequence#getQualifiedName}.
   */
  static ImportPlan of(List<SourceSequence> sources, Map<String, ExistingSequence> existingByName) {
    ImportPlan plan =
        new ImportPlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (SourceSequence source : sources) {
      if (List.of("seqgate", "nonce", "information_schema").contains(source.schema())) {
        throw newImportError(source, "Seqgate reserves its schema; --exclude it");
      }
      ExistingSequence existing = existingByName.get(source.getQualifiedName());
      if (existing == null) {
        plan.toCreate.add(source);
        continue;
      }
      (isBehind(existing, source) ? plan.toAdvance : plan.toKeep).add(source);
      SequenceOptions options = source.sequence().options();
      if (existing.increment != options.increment()
          || existing.minValue != options.minValue()
          || existing.maxValue != options.maxValue()
          || existing.cycle != options.cycle()) {
        plan.withDifferentOptions.add(source);
      }
    }
    return plan;
  }

  private static boolean isBehind(ExistingSequence existing, SourceSequence source) {
    SequenceState sourceState = source.sequence();
    int direction = Long.signum(sourceState.options().increment());
    if (Long.signum(existing.increment) != direction) {
      throw newImportError(source, "Seqgate has one of that name that counts the other way");
    }
    BigInteger position = sourceState.getCurrentValue();
    boolean ascending = direction > 0;
    long bound = ascending ? existing.maxValue : existing.minValue;
    if (position.compareTo(BigInteger.valueOf(bound)) == direction) {
      throw newImportError(source, "it is past the bound of Seqgate's copy, " + bound);
    }
    long origin = ascending ? existing.minValue : existing.maxValue;
    return existing.lastIssued == null
        ? BigInteger.valueOf(origin).compareTo(position) != direction
        : position.compareTo(BigInteger.valueOf(existing.lastIssued)) == direction;
  }

  private static CommandException newImportError(SourceSequence source, String reason) {
    return new CommandException("cannot import " + source.getQualifiedName() + ": " + reason);
  }
}
