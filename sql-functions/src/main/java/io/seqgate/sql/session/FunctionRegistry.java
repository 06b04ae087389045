package io.seqgate.sql.session;

import static java.util.stream.Collectors.groupingBy;

import io.seqgate.sql.bridge.BridgeFunctions;
import io.seqgate.sql.catalog.CatalogFunctions;
import io.seqgate.sql.catalog.PrivilegeFunctions;
import io.seqgate.sql.ddl.ClusterFunctions;
import io.seqgate.sql.ddl.DefinitionFunctions;
import io.seqgate.sql.function.BuiltInFunctions;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.sequence.SequenceFunctions;
import io.seqgate.sql.spi.Routine;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All functions and operators that SQL can call. */
final class FunctionRegistry {
  static final List<Routine> ALL =
      Stream.of(
              BuiltInFunctions.ALL,
              buildRoutines(CatalogFunctions::declareFunctions),
              buildRoutines(SequenceFunctions::declareFunctions),
              DefinitionFunctions.ALL,
              buildRoutines(BridgeFunctions::declareFunctions),
              buildRoutines(SessionFunctions::declareFunctions),
              buildRoutines(PrivilegeFunctions::declareFunctions),
              buildRoutines(ClusterFunctions::declareFunctions))
          .flatMap(List::stream)
          .toList();

  private static final Map<String, List<Routine>> BY_NAME =
      ALL.stream().collect(groupingBy(Routine::name));

  private static final Set<String> SCHEMAS = Set.of("pg_catalog", "public", "seqgate");

  private FunctionRegistry() {}

  /**
   * Returns the overloads of a function. The search path is ignored. Seqgate's own functions are
   * listed in {@code public}, where tools look for a database's functions, but they also resolve in
   * {@code pg_catalog} and {@code seqgate}.
   */
  static List<Routine> findOverloads(@Nullable String schema, String name) {
    return BY_NAME.getOrDefault(name, List.of()).stream()
        .filter(routine ->
            schema == null
                ? !routine.schema().equals("seqgate")
                : routine.schema().equals(schema)
                    || (routine.schema().equals("public") && SCHEMAS.contains(schema)))
        .toList();
  }

  private static List<Routine> buildRoutines(Consumer<RoutineListBuilder> declarations) {
    RoutineListBuilder routines = new RoutineListBuilder();
    declarations.accept(routines);
    return routines.toList();
  }
}
