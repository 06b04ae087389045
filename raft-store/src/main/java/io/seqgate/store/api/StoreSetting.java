package io.seqgate.store.api;

import java.time.Duration;

/**
 * The replicated settings that the store itself reads. Each is a catalog entry under {@link
 * EntryName#SETTINGS_PARENT_ID} whose attribute {@link #VALUE_ATTRIBUTE} is a positive decimal
 * number or, for a boolean setting, {@code on} or {@code off}. A setting without an entry has its
 * default value.
 */
public enum StoreSetting {
  BLOCK_SIZE("block_size", "1000"),
  KEY_RETENTION_MILLIS("key_retention", Long.toString(Duration.ofDays(7).toMillis())),
  MAX_KEYS("max_keys", "50000000"),
  /** Whether {@link Transaction#allocateNonce} creates a counter that does not exist. */
  AUTO_CREATE_COUNTERS("auto_create_counters", "on");

  public static final String VALUE_ATTRIBUTE = "value";
  public static final String OFF = "off";

  private final String settingName;
  private final String defaultText;

  StoreSetting(String settingName, String defaultText) {
    this.settingName = settingName;
    this.defaultText = defaultText;
  }

  public EntryName getEntryName() {
    return new EntryName(EntryName.SETTINGS_PARENT_ID, settingName);
  }

  public String getDefaultText() {
    return defaultText;
  }

  public String readText(CatalogLookup catalog) {
    CatalogEntry entry = catalog.findEntry(getEntryName());
    return entry == null
        ? defaultText
        : entry.attributes().getOrDefault(VALUE_ATTRIBUTE, defaultText);
  }

  /** Reads a numeric setting. */
  public long readValue(CatalogLookup catalog) {
    return Long.parseLong(readText(catalog));
  }

  /** Reads a boolean setting. */
  public boolean isEnabled(CatalogLookup catalog) {
    return !readText(catalog).equals(OFF);
  }
}
