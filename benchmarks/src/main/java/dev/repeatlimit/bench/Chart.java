package dev.repeatlimit.bench;

import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Renders the throughput of first calls as an SVG bar chart. */
final class Chart {
  private static final int ROW_HEIGHT = 24;
  private static final int LABEL_WIDTH = 190;
  private static final int MAX_BAR_WIDTH = 440;

  private Chart() {}

  static String renderSvg(Measurements measurements) {
    StringBuilder shapes = new StringBuilder();
    int y = 0;
    for (String scenario : List.of(ComparisonSuite.LOAD, ComparisonSuite.SINGLE_THREAD)) {
      ToDoubleFunction<Measurements.Name> median =
          name -> Measurements.computeMedian(measurements.getRoundValues(name));
      List<Measurements.Name> bars =
          measurements.listNames(scenario).stream()
              .sorted(Comparator.comparingDouble(median).reversed())
              .toList();
      y += ROW_HEIGHT + ROW_HEIGHT / 2;
      shapes.append("<text x='10' y='%s' font-weight='bold'>%s</text>\n".formatted(y, scenario));
      for (Measurements.Name bar : bars) {
        y += ROW_HEIGHT;
        long width =
            Math.round(
                MAX_BAR_WIDTH * median.applyAsDouble(bar) / median.applyAsDouble(bars.get(0)));
        shapes.append(
            """
            <text x='%s' y='%s' text-anchor='end'>%s</text>
            <rect x='%s' y='%s' width='%s' height='16' fill='%s'/>
            <text x='%s' y='%2$s'>%s</text>
            """
                .formatted(
                    LABEL_WIDTH - 8,
                    y,
                    bar.subject(),
                    LABEL_WIDTH,
                    y - 13,
                    width,
                    bar.subject().startsWith("RepeatLimit") ? "#1f6feb" : "#9aa4af",
                    LABEL_WIDTH + width + 6,
                    Measurements.format(median.applyAsDouble(bar))));
      }
    }
    return """
    <svg xmlns='http://www.w3.org/2000/svg' width='720' height='%s' font-family='sans-serif' font-size='13'>
    <rect width='100%%' height='100%%' fill='white'/>
    %s</svg>
    """
        .formatted(y + ROW_HEIGHT, shapes);
  }
}
