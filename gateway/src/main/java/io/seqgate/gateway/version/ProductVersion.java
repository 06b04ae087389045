package io.seqgate.gateway.version;

import java.util.Objects;

/** The version of this build of Seqgate. */
public final class ProductVersion {
  private ProductVersion() {}

  /** Returns the version in the jar's manifest, or "unpackaged" when not run from a jar. */
  public static String get() {
    return Objects.toString(
        ProductVersion.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
