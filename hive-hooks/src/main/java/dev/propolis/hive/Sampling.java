package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import dev.propolis.Optimizer;
import dev.propolis.cost.SampledStatistics;
import dev.propolis.cost.TableStatistics;
import dev.propolis.report.Decision;
import dev.propolis.report.DecisionRecord;
import dev.propolis.share.Guess;
import dev.propolis.share.Planning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.util.Util;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.parse.SemanticAnalyzer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Samples the tables on whose guessed properties much of a statement's estimated time hangs. */
final class Sampling {
  private static final Logger LOG = LoggerFactory.getLogger(Sampling.class);

  /** Of what is at stake, and of the statement's own time. */
  private static final double SHARE_OF_TIME = 0.05;

  /** Opening the files takes about this long. */
  private static final double LEAST_SECONDS = 0.25;

  private final SemanticAnalyzer analyzer;
  private final HiveConf conf;
  private final Planning planning;
  private final boolean explains;
  private final Map<Guess, Decision> decisions = new LinkedHashMap<>();
  private final Map<List<String>, TableSample> samples = new HashMap<>();
  private final List<Guess> guesses;
  private final Allowance allowance;

  Sampling(SemanticAnalyzer analyzer, HiveConf conf, Optimizer guessed, boolean explains) {
    this.analyzer = analyzer;
    this.conf = conf;
    this.planning = guessed.planning();
    this.explains = explains;
    double seconds = guessed.choseByEstimates() ? guessed.cost().seconds() : 0;
    double limit = Math.min(planning.settings().sampleMillis() / 1000, SHARE_OF_TIME * seconds);
    guesses = limit < LEAST_SECONDS ? new ArrayList<>() : Guess.find(planning);
    guesses.removeIf(guess -> SHARE_OF_TIME * guess.stake() < LEAST_SECONDS);
    allowance =
        new Allowance(
            Math.min(limit, SHARE_OF_TIME * guesses.stream().mapToDouble(Guess::stake).sum()));
  }

  /** Reads the samples, and returns the statistics with them if there are any. */
  Optional<TableStatistics> take() {
    guesses.forEach(guess -> decisions.put(guess, decide(guess)));
    return samples.isEmpty() || !isComplete()
        ? Optional.empty()
        : Optional.of(new SampledStatistics(planning.statistics(), samples));
  }

  /**
   * Predicates are tried while plans are costed. If that was cut short, the plans' costs do not
   * compare.
   */
  boolean isComplete() {
    return !allowance.end().isPresent();
  }

  boolean wasTaken() {
    return !samples.isEmpty();
  }

  void report(DecisionRecord record) {
    decisions.forEach((guess, decision) -> {
      if (samples.containsKey(guess.table())) {
        allowance.end().ifPresent(reason -> decision.withdraw("guessed", reason));
      }
      record.add(decision);
    });
  }

  private Decision decide(Guess guess) {
    Decision decision = new Decision("sample", Util.last(guess.table()));
    try {
      Optional<String> obstacle = obstacle(guess);
      if (obstacle.isPresent()) {
        return decision.choose("guessed", obstacle.get());
      }
      List<Object[]> rows =
          new SampleReader(conf, guess.scan(), guess.columns(), allowance)
              .read(planning.costs().estimator().of(guess.scan()));
      if (rows.isEmpty()) {
        return decision.choose(
            "guessed", allowance.end().orElse("Its files have too few parts to sample."));
      }
      samples.put(
          guess.table(), new TableSample(conf, guess.scan(), guess.columns(), rows, allowance));
      return decision
          .choose(
              "sampled",
              "Statistics say nothing of "
                  + guess.text()
                  + ", so "
                  + rows.size()
                  + " rows were tested.")
          .overruledBy("SET propolis.sample.max.millis=0");
    } catch (HiveException | IOException | SerDeException | RuntimeException e) {
      // The message could quote a row. If the files are damaged, the statement itself will say so.
      LOG.debug("No sample of {} after {}", guess.table(), e.getClass());
      return decision.choose(
          "guessed", "A sample could not be read (" + e.getClass().getSimpleName() + ").");
    }
  }

  private Optional<String> obstacle(Guess guess) throws HiveException {
    Table table = MetastoreStatistics.metadata(guess.scan());
    if (AcidUtils.isTransactionalTable(table)) {
      return Optional.of("A transactional table is not sampled.");
    }
    if (guess.scan().isInsideView()) {
      return Optional.of("A table is not sampled through a view.");
    }
    if (conf.getBoolVar(ConfVars.HIVE_SERVER2_PARALLEL_COMPILATION)
        && conf.getIntVar(ConfVars.HIVE_SERVER2_PARALLEL_COMPILATION_LIMIT) > 0) {
      return Optional.of("A sample would hold one of the server's few places for compiling.");
    }
    if (explains) {
      return Optional.of(
          "EXPLAIN takes no sample to test " + guess.text() + ", so a run may choose otherwise.");
    }
    List<String> names =
        guess.columns().asList().stream()
            .map(guess.scan().getRowType().getFieldNames()::get)
            .collect(toList());
    return ReadAccess.isUnrestricted(analyzer, conf, table, names)
        ? Optional.empty()
        : Optional.of("The user may not read all of it.");
  }
}
