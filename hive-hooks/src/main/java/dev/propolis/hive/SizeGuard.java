package dev.propolis.hive;

import dev.propolis.report.TableUse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.HiveStatsUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops a producer that outgrows the size limit, and measures the table of one that does not. */
final class SizeGuard {
  private static final Logger LOG = LoggerFactory.getLogger(SizeGuard.class);
  private static final long POLL_SECONDS = 2;

  /** Counting rows opens every file. */
  private static final int MAX_FILES_COUNTED = 50;

  private final HiveConf conf;
  private final Path location;
  private final StorageFormat format;
  private final double maxBytes;
  private final TableUse use;
  private final CountDownLatch finished = new CountDownLatch(1);

  SizeGuard(HiveConf conf, Path location, StorageFormat format, double maxBytes, TableUse use) {
    this.conf = conf;
    this.location = location;
    this.format = format;
    this.maxBytes = maxBytes;
    this.use = use;
  }

  /**
   * The producer's tasks, between one that starts watching them and one that checks what they
   * wrote.
   */
  List<Task<?>> around(List<Task<?>> roots, Runnable report) {
    List<Task<?>> jobs = new ArrayList<>(Utilities.getTezTasks(roots));
    jobs.addAll(Utilities.getMRTasks(roots));
    return Step.around(roots, () -> start(jobs), () -> check(report));
  }

  private void start(List<Task<?>> jobs) throws IOException {
    FileSystem files = location.getFileSystem(conf);
    Thread watcher = new Thread(() -> watch(files, jobs), "propolis-size-guard");
    watcher.setDaemon(true);
    watcher.start();
  }

  private void check(Runnable report) throws IOException {
    finished.countDown();
    FileSystem files = location.getFileSystem(conf);
    long bytes = files.getContentSummary(location).getLength();
    if (bytes > maxBytes) {
      throw tooLarge();
    }
    use.measured(countRows(files), bytes);
    report.run();
  }

  /**
   * Ends with the producer or, if the statement fails or is cancelled, when Hive removes the
   * folder.
   */
  private void watch(FileSystem files, List<Task<?>> jobs) {
    try {
      while (!finished.await(POLL_SECONDS, TimeUnit.SECONDS)) {
        if (files.getContentSummary(location).getLength() > maxBytes) {
          jobs.stream().filter(job -> !job.done()).forEach(this::stop);
          return;
        }
      }
    } catch (IOException e) {
      LOG.debug("No longer watching {}", location, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void stop(Task<?> job) {
    // Hive runs a failed task's backup and reports that one's error, which can name the cause.
    job.setBackupTask(
        new Step(() -> {
          throw tooLarge();
        }));
    job.shutdown();
  }

  private IOException tooLarge() {
    return new IOException(
        "Propolis stopped the statement before it wrote anything: the temporary table "
            + location.getName()
            + " outgrew propolis.cte.max.bytes. Raise that limit, or SET propolis.cte=inline.");
  }

  private Long countRows(FileSystem files) throws IOException {
    if (format != StorageFormat.ORC) {
      return null;
    }
    List<FileStatus> parts = HiveStatsUtils.getFileStatusRecurse(location, -1, files);
    if (parts.size() > MAX_FILES_COUNTED) {
      return null;
    }
    long rows = 0;
    for (FileStatus part : parts) {
      try (Reader reader =
          OrcFile.createReader(part.getPath(), OrcFile.readerOptions(conf).filesystem(files))) {
        rows += reader.getNumberOfRows();
      }
    }
    return rows;
  }
}
