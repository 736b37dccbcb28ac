package dev.propolis.cli.compare;

import static java.util.stream.Collectors.joining;

import dev.propolis.cli.sql.Decisions;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;

/** The findings as one HTML page that loads nothing and runs no script. */
public final class ReportPage {
  private static final String HEAD =
      """
      <!doctype html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <meta name="viewport" content="width=device-width"><title>Propolis comparison</title><style>
      body { font: 15px/1.45 sans-serif; color: #222; max-width: 1200px; margin: 2em auto; padding: 0 1em }
      table { border-collapse: collapse; margin: .6em 0 }
      th, td { padding: .2em .7em; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
      pre { background: #f6f4ef; padding: .7em; overflow-x: auto; font-size: 13px }
      section { border-top: 2px solid #c98a12; margin-top: 2em }
      .DIFFERENT, .ERROR { color: #b2432f; font-weight: bold }
      .plans { display: flex; flex-wrap: wrap; gap: 0 3em } svg { max-width: 100% }
      .graph { font-size: 11px } .graph path { stroke: #999 }
      .graph rect { stroke: #777 } .step { fill: #fff } .scan { fill: #fbeccb }
      </style></head><body><h1>Hive with and without Propolis</h1>
      """;

  private final StringBuilder page = new StringBuilder(HEAD);

  private ReportPage() {}

  public static String of(List<Finding> findings) {
    ReportPage report = new ReportPage();
    report.overview(findings);
    for (int i = 0; i < findings.size(); i++) {
      report.section(i, findings.get(i));
    }
    return report.page.append("</body></html>\n").toString();
  }

  /** The number of statements with each verdict. */
  public static String summary(List<Finding> findings) {
    Map<Finding.Status, Integer> counts = new EnumMap<>(Finding.Status.class);
    findings.forEach(finding -> counts.merge(finding.status(), 1, Integer::sum));
    return findings.size()
        + " statements: "
        + counts.entrySet().stream()
            .map(count -> count.getValue() + " " + count.getKey().label())
            .collect(joining(", "))
        + ".";
  }

  /** The cells that the page and the terminal both show: times, speed-up and rewrites. */
  public static List<String> figures(Finding finding) {
    if (finding.hiveSeconds() == null) {
      return List.of("", "", "", "");
    }
    return List.of(
        number(finding.hiveSeconds()),
        number(finding.propolisSeconds()),
        number(finding.speedUp()) + "x",
        finding.decisions().summary());
  }

  private void overview(List<Finding> findings) {
    element("p", summary(findings) + " Each time is that of one run.");
    Map<String, Double> speedUps = new LinkedHashMap<>();
    findings.stream()
        .filter(f -> f.decisions() != null && f.decisions().rewritten())
        .forEach(f -> speedUps.put(f.shortPlace(), f.speedUp()));
    if (!speedUps.isEmpty()) {
      element("h2", "Statements that Propolis rewrote");
      page.append(SpeedUpChart.svg(speedUps));
    }
    element("h2", "All statements");
    page.append("<table>");
    row("th", List.of("Statement", "Result", "Hive, s", "Propolis, s", "Speed-up", "Rewrites"));
    for (int i = 0; i < findings.size(); i++) {
      Finding finding = findings.get(i);
      page.append("<tr><td><a href='#s")
          .append(i)
          .append("'>")
          .append(escape(finding.shortPlace()))
          .append("</a></td>");
      page.append("<td class='")
          .append(finding.status())
          .append("'>")
          .append(finding.status().label())
          .append("</td>");
      figures(finding).forEach(cell -> element("td", cell));
      page.append("</tr>\n");
    }
    page.append("</table>");
  }

  private void section(int index, Finding finding) {
    page.append("<section id='s").append(index).append("'>");
    element("h2", finding.place());
    element(
        "p",
        "Result: "
            + finding.status().label()
            + (finding.note().isEmpty() ? "." : "; " + finding.note()));
    page.append("<details><summary>The statement</summary>");
    element("pre", finding.sql());
    page.append("</details>");
    if (finding.plan() != null && !finding.plan().profile().isEmpty()) {
      element("pre", finding.plan().profile());
    }
    if (finding.decisions() != null && finding.decisions().rewritten()) {
      temporaryTables(finding.decisions().tables());
      page.append("<div class='plans'><div><h3>Hive's stages</h3>")
          .append(StageGraph.svg(finding.hivePlan()));
      page.append("</div><div><h3>With Propolis</h3>")
          .append(StageGraph.svg(finding.plan()))
          .append("</div></div>");
    }
    page.append("</section>\n");
  }

  private void temporaryTables(List<Decisions.Table> tables) {
    if (!tables.isEmpty()) {
      page.append("<table>");
      row("th", List.of("Temporary table", "Estimated rows", "Actual rows", "Bytes on disk"));
      tables.forEach(table ->
          row(
              "td",
              List.of(
                  table.name(),
                  count(table.estimatedRows()),
                  count(table.actualRows()),
                  count(table.actualFileBytes()))));
      page.append("</table>");
    }
  }

  private void row(String tag, List<String> cells) {
    page.append("<tr>");
    cells.forEach(cell -> element(tag, cell));
    page.append("</tr>\n");
  }

  private void element(String tag, String text) {
    page.append('<')
        .append(tag)
        .append('>')
        .append(escape(text))
        .append("</")
        .append(tag)
        .append('>');
  }

  private static String escape(String text) {
    return StringEscapeUtils.escapeHtml4(text);
  }

  private static String count(Long value) {
    return value == null ? "not measured" : String.format(Locale.ROOT, "%,d", value);
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
