package dev.propolis.cli.compare;

import dev.propolis.cli.sql.Decisions;
import dev.propolis.cli.sql.Plan;
import java.io.File;
import java.util.Locale;

/** What came of one statement. Times and plans are null unless it ran both ways. */
public record Finding(
    String file,
    int line,
    String sql,
    Finding.Status status,
    String note,
    Double hiveSeconds,
    Double propolisSeconds,
    Plan hivePlan,
    Plan plan,
    Decisions decisions) {

  /** The verdicts. */
  public enum Status {
    SAME,
    DIFFERENT,
    NOT_DETERMINISTIC,
    SKIPPED,
    ERROR;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** A statement, or with line 0 a file, that did not run. */
  public static Finding without(String file, int line, String sql, Status status, String note) {
    return new Finding(file, line, sql, status, note, null, null, null, null, null);
  }

  public String place() {
    return line == 0 ? file : file + ":" + line;
  }

  /** The place without its folders. */
  public String shortPlace() {
    return place().substring(file.lastIndexOf(File.separatorChar) + 1);
  }

  public double speedUp() {
    return hiveSeconds == null ? Double.NaN : hiveSeconds / propolisSeconds;
  }
}
