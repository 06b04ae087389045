package io.seqgate.gateway.backup;

/** The values of {@code seqgate backup --format}. */
enum BackupFormat {
  JSONL,
  SQL
}
