package io.seqgate.sql.analyzer;

import io.seqgate.sql.execution.FunctionScan;
import io.seqgate.sql.execution.WindowCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the aggregate, window and set-returning calls of a clause. Operators compute them before
 * the enclosing expression, which reads their results from slots. A null component means that the
 * clause does not allow that kind of call.
 *
 * @param setsForbiddenBy the construct, such as CASE, that forbids set-returning calls in a clause
 *     that otherwise allows them
 */
record CallCollector(
    @Nullable GroupingBinder grouping,
    @Nullable List<WindowCall> windows,
    @Nullable List<FunctionScan> setScans,
    @Nullable String setsForbiddenBy) {

  static final CallCollector NONE_ALLOWED = new CallCollector(null, null, null, null);

  CallCollector forbidSets(String construct) {
    return new CallCollector(
        grouping, windows, null, setScans == null ? setsForbiddenBy : construct);
  }

  CallCollector allowOnlyAggregates() {
    return new CallCollector(grouping, null, null, null);
  }
}
