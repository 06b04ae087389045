package io.seqgate.sql.access;

import io.seqgate.store.api.CatalogEntry;
import org.jspecify.annotations.Nullable;

/**
 * The keys and accessors of the attributes that sequences, schemas and the database have in common.
 * The keys are part of the stored format.
 */
public final class EntryAttributes {
  public static final String OWNER = "owner";
  public static final String COMMENT = "comment";
  public static final String ACL = "acl";

  private EntryAttributes() {}

  /** Returns the id of the role that owns {@code entry}. */
  public static long getOwnerId(CatalogEntry entry) {
    String storedText = entry.attributes().get(OWNER);
    return storedText == null ? Roles.DATABASE_OWNER.getId() : Long.parseLong(storedText);
  }

  public static @Nullable String getComment(CatalogEntry entry) {
    return entry.attributes().get(COMMENT);
  }
}
