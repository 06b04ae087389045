package io.seqgate.benchmark;

import static io.seqgate.benchmark.Numbers.formatRounded;
import static java.util.stream.Collectors.joining;

import io.seqgate.benchmark.Costs.Cost;
import io.seqgate.benchmark.HeadlineScenarios.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;

/** Formats the results as Markdown and as a chart. */
record Report(String conditions, List<ScenarioResult> results, List<Cost> costs) {
  private static final String RESULTS_HEADER =
      """
      | # | work | clients | Seqgate, values/s | peer, values/s | ratio | target \
      | p50, µs | p99, µs | server's CPU, µs | client's CPU, µs |
      |--:|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|
      """;
  private static final String COSTS_HEADER = "| what | measured | target |\n|---|---|---|\n";
  private static final String GENERATED_SECTION = "(?s)(<!-- bin/benchmark -->\n).*(<!-- end -->)";

  static String formatLine(ScenarioResult result) {
    Scenario scenario = result.scenario();
    Sample seqgate = result.seqgate();
    Sample peer = result.peer();
    return formatCells(
        "" + scenario.number(),
        scenario.description(),
        "" + scenario.clientCount(),
        formatRounded(seqgate.rate() * scenario.seqgate().valuesPerTransaction()),
        formatRounded(peer.rate() * scenario.peer().valuesPerTransaction()),
        "**" + formatRounded(result.getRatio()) + "×**",
        formatRounded(scenario.target()) + (result.meetsTarget() ? "×" : "×, missed"),
        formatPair(seqgate.p50Micros(), peer.p50Micros()),
        formatPair(seqgate.p99Micros(), peer.p99Micros()),
        formatMicrosPerValue(result, Sample::cpuSeconds),
        formatMicrosPerValue(result, Sample::generatorSeconds));
  }

  private static String formatMicrosPerValue(
      ScenarioResult result, ToDoubleFunction<Sample> seconds) {
    return formatPair(
        seconds.applyAsDouble(result.seqgate())
            * 1e6
            / result.scenario().seqgate().valuesPerTransaction(),
        seconds.applyAsDouble(result.peer())
            * 1e6
            / result.scenario().peer().valuesPerTransaction());
  }

  static String formatLine(Cost cost) {
    return formatCells(cost.description(), cost.measured(), cost.target());
  }

  String renderMarkdown() {
    return conditions
        + "\n"
        + formatTable(
            RESULTS_HEADER,
            filterResults(HeadlineScenarios.ALL).stream().map(Report::formatLine).toList())
        + formatTable(
            RESULTS_HEADER,
            filterResults(ExtendedScenarios.ALL).stream().map(Report::formatLine).toList())
        + formatTable(COSTS_HEADER, costs.stream().map(Report::formatLine).toList());
  }

  /** Writes the results as a separate page in {@code directory}. */
  void write(Path directory) throws IOException {
    Files.writeString(
        Files.createDirectories(directory).resolve("performance.md"), renderMarkdown());
    Files.writeString(directory.resolve("performance.svg"), renderChart());
  }

  /** Replaces the generated section of {@code performance.md}, and its chart. */
  void publish(Path docs) throws IOException {
    Path page = docs.resolve("performance.md");
    String replacement = "$1" + Matcher.quoteReplacement(renderMarkdown()) + "$2";
    Files.writeString(page, Files.readString(page).replaceFirst(GENERATED_SECTION, replacement));
    Files.writeString(docs.resolve("performance.svg"), renderChart());
  }

  private String renderChart() {
    return Chart.renderSvg(filterResults(HeadlineScenarios.ALL));
  }

  private List<ScenarioResult> filterResults(List<Scenario> scenarios) {
    return results.stream()
        .filter(result ->
            scenarios.stream()
                .anyMatch(scenario -> scenario.number() == result.scenario().number()))
        .toList();
  }

  private static String formatTable(String header, List<String> lines) {
    return lines.isEmpty() ? "" : lines.stream().collect(joining("\n", "\n" + header, "\n"));
  }

  private static String formatCells(String... cells) {
    return "| " + String.join(" | ", cells) + " |";
  }

  private static String formatPair(double seqgate, double peer) {
    return formatRounded(seqgate) + " / " + formatRounded(peer);
  }
}
