package io.seqgate.gateway.script;

import io.seqgate.sql.type.Numbers;
import io.seqgate.store.api.SequenceOptions;

/** Renders a sequence's definition as SQL. */
public final class SequenceSql {
  private SequenceSql() {}

  /** Returns CREATE SEQUENCE without a semicolon, so that the caller can append options. */
  public static String renderCreate(String qualifiedName, SequenceOptions options) {
    return "CREATE SEQUENCE "
        + qualifiedName
        + (" AS " + Numbers.getIntegerType(options.bitWidth()).getSqlName())
        + (" INCREMENT " + options.increment())
        + (" MINVALUE " + options.minValue())
        + (" MAXVALUE " + options.maxValue())
        + (" START " + options.start())
        + (options.cycle() ? " CYCLE" : "")
        + (options.blockSize() > 1 ? " CACHE " + options.blockSize() : "");
  }
}
