package io.seqgate.sql.session;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.parser.StatementParser;
import io.seqgate.sql.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Caches the parsed statements and plans of recent query strings for all sessions. Thread-safe. */
final class StatementCache {
  /** In characters of SQL text. A plan takes a few dozen times the memory of its text. */
  private static final int CAPACITY = 256 << 10;

  private static final int MAX_CACHED_LENGTH = CAPACITY / 16;

  /**
   * The cache key. {@code declaredTypes} is null for a simple query, which cannot have parameters.
   */
  record Key(String sql, @Nullable List<Type> declaredTypes) {}

  private final Cache<Key, List<ParsedStatement>> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CAPACITY)
          .weigher((Key key, List<ParsedStatement> statementList) -> key.sql.length() + 32)
          .build();

  /**
   * The hashes of recently parsed keys. Access is unsynchronized, because a lost write only costs
   * one more parse.
   */
  private final int[] recentHashes = new int[1 << 15];

  @Nullable List<ParsedStatement> find(Key key) {
    return cache.getIfPresent(key);
  }

  List<ParsedStatement> parse(Key key, Runnable tokenListener) {
    List<ParsedStatement> statementList =
        StatementParser.parseStatements(key.sql, tokenListener).stream()
            .map(statement -> new ParsedStatement(statement, key.declaredTypes))
            .toList();
    if (checkAndRecordSeen(key) && isCacheable(key, statementList)) {
      cache.put(key, statementList);
    }
    return statementList;
  }

  /**
   * Records {@code key}, and returns whether it was parsed recently. Only such keys are cached,
   * because caching texts that never repeat costs more in garbage collection than parsing them
   * does.
   */
  private boolean checkAndRecordSeen(Key key) {
    int hash = key.hashCode();
    int index = Math.floorMod(hash, recentHashes.length);
    boolean wasSeen = recentHashes[index] == hash;
    recentHashes[index] = hash;
    return wasSeen;
  }

  /** DDL is not cached: it rarely repeats, and a role definition may contain a password. */
  private static boolean isCacheable(Key key, List<ParsedStatement> statementList) {
    return key.sql.length() <= MAX_CACHED_LENGTH
        && statementList.stream()
            .map(ParsedStatement::getStatement)
            .noneMatch(StatementCache::isDdl);
  }

  private static boolean isDdl(Statement statement) {
    return statement instanceof DdlStatement || statement instanceof AccessControlStatement;
  }
}
