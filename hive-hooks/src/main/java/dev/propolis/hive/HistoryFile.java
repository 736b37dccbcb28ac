package dev.propolis.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What was measured of one user's statement, in that user's scratch folder. Statements share a
 * fixed number of files, and a newcomer replaces what is there. A file that cannot be read or
 * written counts as none.
 */
final class HistoryFile {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryFile.class);
  private static final int VERSION = 1;
  private static final int FILE_NAME_DIGITS = 3;

  private final HiveConf conf;
  private final String key;
  private final Path file;

  /** The field names are those of the file. */
  static final class Entry {
    int version = VERSION;
    String statement;
    long writtenMillis;
    Double hiveEstimate;
    double rewrittenSeconds;
    Double hiveSeconds;

    /** Both are null unless they were far apart. */
    Long rowsRead;

    Long rowsExpected;
  }

  /** {@code statement} is its text without literals. Only a hash of it is kept. */
  HistoryFile(HiveConf conf, String statement) {
    SessionState session = SessionState.get();
    String user = hash(String.valueOf(session.getUserName()));
    this.conf = conf;
    key =
        hash(
            String.join(
                "\n",
                session.getCurrentDatabase(),
                conf.getVar(ConfVars.HIVE_EXECUTION_ENGINE),
                statement));
    file =
        new Path(
            session.getHdfsScratchDirURIString() + "/_propolis_history/" + user,
            key.substring(0, FILE_NAME_DIGITS));
  }

  Optional<Entry> read() {
    try (InputStream in = file.getFileSystem(conf).open(file)) {
      return Optional.ofNullable(new Gson().fromJson(new InputStreamReader(in, UTF_8), Entry.class))
          .filter(entry -> entry.version == VERSION && key.equals(entry.statement));
    } catch (IOException | RuntimeException e) {
      LOG.debug("No history in {}", file, e);
      return Optional.empty();
    }
  }

  void write(Entry entry) {
    entry.statement = key;
    entry.writtenMillis = System.currentTimeMillis();
    try {
      FileSystem files = file.getFileSystem(conf);
      FileSystem.mkdirs(files, file.getParent(), new FsPermission("700"));
      try (OutputStream out = files.create(file)) {
        out.write(new Gson().toJson(entry).getBytes(UTF_8));
      }
    } catch (IOException | RuntimeException e) {
      // The statement has written its rows by now, and must not fail.
      LOG.warn("Propolis could not write its history to {}", file, e);
    }
  }

  private static String hash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }
}
