package io.seqgate.store.api;

import static java.util.Objects.requireNonNull;

/**
 * The unique name of a catalog entry.
 *
 * @param parentId the id of a schema, or one of the fixed parent ids of top-level entries
 * @param text at most {@link #MAX_BYTES} bytes of UTF-8, without NUL
 */
public record EntryName(long parentId, String text) {
  public static final int MAX_BYTES = 255;

  public static final long SCHEMAS_PARENT_ID = 1;
  public static final long ROLES_PARENT_ID = 2;
  public static final long SETTINGS_PARENT_ID = 3;

  /** The id of the schema {@code public}, which every new store has. */
  public static final long PUBLIC_SCHEMA_ID = 2200;

  /**
   * The id of the schema {@code nonce}, which every new store has and which contains the counters.
   */
  public static final long NONCE_SCHEMA_ID = 2201;

  public EntryName {
    requireNonNull(text);
  }

  /**
   * Returns whether the parent id is a fixed one, which always exists, rather than an entry's id.
   */
  public boolean isTopLevel() {
    return parentId <= SETTINGS_PARENT_ID;
  }
}
