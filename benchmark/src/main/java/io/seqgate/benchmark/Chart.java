package io.seqgate.benchmark;

import static io.seqgate.benchmark.Numbers.formatRounded;

import java.util.List;
import java.util.Locale;

/**
 * Draws the ratios as bars on a logarithmic axis. A bar starts at 1×, and extends to the left where
 * Seqgate is slower.
 */
final class Chart {
  private static final List<Double> AXIS = List.of(0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0);
  private static final int WIDTH = 860;
  private static final int TOP_MARGIN = 64;
  private static final int LINE_HEIGHT = 24;
  private static final int LABEL_WIDTH = 320;
  private static final int BAR_AREA_WIDTH = 480;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String renderSvg(List<ScenarioResult> results) {
    Chart chart = new Chart();
    int bottom = TOP_MARGIN + results.size() * LINE_HEIGHT;
    chart.appendLine(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' role='img'"
            + " font-family='system-ui, sans-serif' font-size='13' fill='#24292f'>",
        WIDTH, bottom + 36);
    chart.appendLine("<rect width='100%%' height='100%%' rx='6' fill='#fff'/>");
    chart.appendLine(
        "<text x='16' y='26' font-size='16' font-weight='600'>%s</text>",
        "Seqgate's throughput over PostgreSQL's, side by side");
    chart.appendLine(
        "<text x='16' y='46' fill='#57606a'>Logarithmic scale. Longer is faster.</text>");
    AXIS.forEach(ratio -> chart.addGridLine(ratio, bottom));
    for (int i = 0; i < results.size(); i++) {
      chart.addBar(results.get(i), TOP_MARGIN + i * LINE_HEIGHT);
    }
    return chart.svg + "</svg>\n";
  }

  private void addGridLine(double ratio, int bottom) {
    String colour = ratio == 1 ? "#57606a" : "#e6e8eb";
    appendLine(
        "<path d='M%.1f %dV%d' stroke='%s'/>", computeX(ratio), TOP_MARGIN - 4, bottom, colour);
    appendLine(
        "<text x='%.1f' y='%d' text-anchor='middle' fill='#57606a'>%s×</text>",
        computeX(ratio), bottom + 18, formatRounded(ratio));
  }

  private void addBar(ScenarioResult result, int y) {
    int clients = result.scenario().clientCount();
    String description = result.scenario().description().replace("`", "");
    String label = description + ", " + clients + (clients == 1 ? " client" : " clients");
    double left = Math.min(computeX(1), computeX(result.getRatio()));
    double right = Math.max(computeX(1), computeX(result.getRatio()));
    appendLine("<text x='%d' y='%d' text-anchor='end'>%s</text>", LABEL_WIDTH - 12, y + 14, label);
    appendLine(
        "<rect x='%.1f' y='%d' width='%.1f' height='16' fill='%s'/>",
        left, y + 2, right - left, result.getRatio() < 1 ? "#bc4c00" : "#0969da");
    appendLine(
        "<text x='%.1f' y='%d' font-weight='600'>%s×</text>",
        right + 6, y + 14, formatRounded(result.getRatio()));
  }

  private static double computeX(double ratio) {
    double minRatio = AXIS.get(0);
    double fraction = Math.log(ratio / minRatio) / Math.log(AXIS.get(AXIS.size() - 1) / minRatio);
    return LABEL_WIDTH + BAR_AREA_WIDTH * Math.max(0, Math.min(1, fraction));
  }

  @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency on the annotation.
  private void appendLine(String format, Object... arguments) {
    svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
  }
}
