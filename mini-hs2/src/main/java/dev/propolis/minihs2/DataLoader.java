package dev.propolis.minihs2;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileUtil;

/** Loads a data set with column statistics. An interrupted load goes on where it ended. */
public final class DataLoader {
  /** Carries a table's name in the metastore only once its rows and statistics are complete. */
  private static final String MARK = "loaded_";

  private final MiniHs2 server;
  private final Consumer<String> progress;

  public DataLoader(MiniHs2 server, Consumer<String> progress) {
    this.server = server;
    this.progress = progress;
  }

  /** Loads what is missing and returns the name of the database. */
  public String load(DataSet data, double scale, Layout layout) throws SQLException {
    String database = data.database(scale) + layout.suffix();
    Path textFolder = server.home().resolve("run/generated");
    ExecutorService generators = Executors.newFixedThreadPool(2);
    try (Connection connection = DriverManager.getConnection(server.url(), "hive", "");
        Statement hive = connection.createStatement()) {
      hive.execute("create database if not exists " + database);
      hive.execute("use " + database);
      if (layout.isPartitioned()) {
        hive.execute("set hive.exec.max.dynamic.partitions=10000");
        hive.execute("set hive.exec.max.dynamic.partitions.pernode=10000");
        hive.execute("set hive.optimize.sort.dynamic.partition.threshold=1");
      }
      Set<String> present = tableNames(hive);
      List<GeneratedTable> missing =
          data.tables(scale).stream().filter(t -> !present.contains(MARK + t.name())).toList();
      List<CompletableFuture<Path>> texts =
          missing.stream()
              .map(t -> CompletableFuture.supplyAsync(() -> writeText(t, textFolder), generators))
              .toList();
      for (int i = 0; i < missing.size(); i++) {
        GeneratedTable table = missing.get(i);
        progress.accept(
            "Loading %s.%s (%d of %d)".formatted(database, table.name(), i + 1, missing.size()));
        convert(hive, table, layout, texts.get(i).join());
      }
    } finally {
      generators.shutdownNow();
      FileUtil.fullyDelete(textFolder.toFile());
    }
    return database;
  }

  private static Set<String> tableNames(Statement hive) throws SQLException {
    Set<String> names = new HashSet<>();
    try (ResultSet tables = hive.executeQuery("show tables")) {
      while (tables.next()) {
        names.add(tables.getString(1));
      }
    }
    return names;
  }

  private static Path writeText(GeneratedTable table, Path parent) {
    try {
      Path folder = Files.createDirectories(parent.resolve(table.name()));
      Iterable<String> lines = () -> table.lines().get().iterator();
      Files.write(folder.resolve("rows"), lines);
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void convert(Statement hive, GeneratedTable table, Layout layout, Path text)
      throws SQLException {
    String name = table.name();
    String columns = " (" + String.join(", ", table.columns()) + ")";
    hive.execute(
        "create temporary external table generated"
            + columns
            + " row format delimited fields terminated by '|' null defined as '' location '"
            + text.toString().replace("\\", "\\\\").replace("'", "\\'")
            + "'");
    hive.execute("drop table if exists " + name);
    hive.execute("create table " + name + layout.definition(table));
    // The insert gathers the column statistics.
    hive.execute(
        "insert overwrite table "
            + name
            + " select "
            + layout.selectList(table)
            + " from generated");
    if (layout.isPartitioned()) {
      // With its direct SQL, the metastore loses the row counts of most partitions.
      hive.execute("set metaconf:hive.metastore.try.direct.sql=false");
      hive.execute("analyze table " + name + " compute statistics noscan");
      hive.execute("set metaconf:hive.metastore.try.direct.sql=true");
    }
    hive.execute("drop table generated");
    hive.execute("create view " + MARK + name + " as select 1 as done");
    FileUtil.fullyDelete(text.toFile());
  }
}
