package io.seqgate.store.api;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One object in the store's catalog: a schema, a role, a setting or a sequence.
 *
 * @param id never reused; fits an unsigned 32-bit integer
 * @param revision increases with each committed change, allocations included; 0 before the first
 * @param attributes strings that the store keeps without interpreting them, such as the owner
 * @param sequence null unless the entry is a sequence
 */
public record CatalogEntry(
    long id,
    EntryName name,
    long revision,
    Map<String, String> attributes,
    @OptionalField @Nullable SequenceState sequence,
    long createdAtMicros,
    long updatedAtMicros)
    implements SnapshotRecord {

  /** The lowest id of an entry that a user creates. */
  public static final long FIRST_USER_ID = 16384;

  public static final long MAX_ID = 0xFFFF_FFFFL;

  public CatalogEntry {
    requireNonNull(name);
    attributes = Map.copyOf(attributes);
  }

  /** Returns an entry that has not been committed yet. */
  public static CatalogEntry of(
      long id, EntryName name, Map<String, String> attributes, @Nullable SequenceState sequence) {
    return new CatalogEntry(id, name, 0, attributes, sequence, 0, 0);
  }

  /** Returns the state of an entry that is known to be a sequence. */
  public SequenceState requireSequence() {
    return requireNonNull(sequence);
  }

  public CatalogEntry withName(EntryName newName) {
    return new CatalogEntry(
        id, newName, revision, attributes, sequence, createdAtMicros, updatedAtMicros);
  }

  public CatalogEntry withSequence(SequenceState newSequence) {
    return new CatalogEntry(
        id, name, revision, attributes, newSequence, createdAtMicros, updatedAtMicros);
  }

  /** Returns a copy with the attribute set, or removed if {@code value} is null. */
  public CatalogEntry withAttribute(String key, @Nullable String value) {
    Map<String, String> newAttributes = new HashMap<>(attributes);
    newAttributes.compute(key, (_, _) -> value);
    return new CatalogEntry(
        id, name, revision, newAttributes, sequence, createdAtMicros, updatedAtMicros);
  }

  /** Returns this entry as a commit at {@code commitTimeMicros} stores it. */
  public CatalogEntry withRevision(long newRevision, long commitTimeMicros) {
    long creationTimeMicros = createdAtMicros == 0 ? commitTimeMicros : createdAtMicros;
    return new CatalogEntry(
        id, name, newRevision, attributes, sequence, creationTimeMicros, commitTimeMicros);
  }

  /** Returns whether {@code other} has the same name, attributes and sequence options. */
  public boolean hasSameDefinition(CatalogEntry other) {
    return name.equals(other.name)
        && attributes.equals(other.attributes)
        && (sequence == null
            || (other.sequence != null && sequence.options().equals(other.sequence.options())));
  }
}
