package io.seqgate.benchmark;

import java.util.List;

/**
 * What the clients of one system execute in a scenario.
 *
 * @param script the pgbench script of one transaction
 * @param valuesPerTransaction the number of values that one transaction yields
 */
record Workload(String script, int valuesPerTransaction, List<String> flags, Target target) {
  /** The server that receives the load, or the client that generates it if that is not pgbench. */
  enum Target {
    LEADER,
    FOLLOWER,
    JDBC,
    PSQL,
    VALKEY
  }

  static final Workload VALKEY_INCR = new Workload("incr", 1, List.of(), Target.VALKEY);

  static Workload of(String script) {
    return new Workload(script, 1, List.of(), Target.LEADER);
  }

  Workload withValueCount(int count) {
    return new Workload(script, count, flags, target);
  }

  Workload withFlag(String flag) {
    return new Workload(script, valuesPerTransaction, List.of(flag), target);
  }

  Workload withPipeline(int times) {
    String pipeline = "\\startpipeline\n" + (script + ";\n").repeat(times) + "\\endpipeline";
    return new Workload(pipeline, times, flags, target);
  }

  Workload withTarget(Target other) {
    return new Workload(script, valuesPerTransaction, flags, other);
  }
}
