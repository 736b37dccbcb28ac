package dev.propolis.hive;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.propolis.cost.Estimate;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.HiveStatsUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.io.IOConstants;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Partition;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.ColumnProjectionUtils;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Reads the first rows at evenly spaced places of a scan's files or, if they are small, rows from
 * all through them.
 */
final class SampleReader {
  private static final double SHARE_OF_ROWS = 0.01;
  private static final double MOST_ROWS = 16_000;
  private static final double MOST_BYTES = 4e6;
  private static final int PLACES = 16;

  /** Neighbouring rows are often alike, so few places could mislead more than a guess. */
  private static final int LEAST_PLACES = 8;

  private final RelOptHiveTable source;
  private final Table table;
  private final ImmutableBitSet columns;
  private final JobConf job;
  private final Allowance allowance;
  private final List<Object[]> rows = new ArrayList<>();

  SampleReader(HiveConf conf, TableScan scan, ImmutableBitSet columns, Allowance allowance) {
    this.source = (RelOptHiveTable) scan.getTable();
    this.table = source.getHiveTableMD();
    this.columns = columns;
    this.job = new JobConf(conf);
    this.allowance = allowance;
  }

  /** Rows with each value at its column's number; none if there are too few places. */
  List<Object[]> read(Estimate scan) throws IOException, HiveException, SerDeException {
    allowance.resume();
    configure();
    InputFormat<?, ?> format = ReflectionUtils.newInstance(table.getInputFormatClass(), job);
    double rowBytes = scan.rowBytes(columns.asList());
    double most = Math.min(MOST_ROWS, MOST_BYTES / rowBytes);
    List<FileStatus> files = files();
    boolean enough =
        scan.rows() * rowBytes <= MOST_BYTES
            ? readThrough(format, files, scan.rows(), most)
            : readStarts(format, files, Math.min(most, SHARE_OF_ROWS * scan.rows()));
    return enough ? rows : Collections.emptyList();
  }

  private boolean readThrough(
      InputFormat<?, ?> format, List<FileStatus> files, double expectedRows, double most)
      throws IOException, SerDeException {
    int step = (int) Math.ceil(2 * expectedRows / most);
    for (FileSplit file : pieces(files, 1)) {
      if (allowance.lasts() && rows.size() < most) {
        read(format, file, (int) (step * most), step);
      }
    }
    // Stale statistics can call a large table small, and only its start has then been read.
    return rows.size() < most;
  }

  private boolean readStarts(InputFormat<?, ?> format, List<FileStatus> files, double wanted)
      throws IOException, SerDeException {
    int places = 0;
    for (FileSplit place : pieces(files, (int) Math.ceil((double) PLACES / files.size()))) {
      int before = rows.size();
      if (allowance.lasts()) {
        read(format, place, (int) (wanted / PLACES), 1);
      }
      places += rows.size() > before ? 1 : 0;
    }
    return places >= LEAST_PLACES;
  }

  private void configure() throws HiveException {
    TableDesc description = Utilities.getTableDesc(table);
    Utilities.copyTablePropertiesToConf(description, job);
    List<FieldSchema> fields = table.getCols();
    job.set(
        IOConstants.SCHEMA_EVOLUTION_COLUMNS,
        fields.stream().map(FieldSchema::getName).collect(joining(",")));
    job.set(
        IOConstants.SCHEMA_EVOLUTION_COLUMNS_TYPES,
        fields.stream().map(FieldSchema::getType).collect(joining(",")));
    ColumnProjectionUtils.appendReadColumns(
        job,
        columns.asList(),
        columns.asList().stream().map(column -> fields.get(column).getName()).collect(toList()),
        Collections.emptyList(),
        false);
  }

  private List<FileStatus> files() throws IOException {
    List<FileStatus> files = new ArrayList<>();
    for (Path folder : spaced(folders())) {
      if (allowance.lasts()) {
        files.addAll(HiveStatsUtils.getFileStatusRecurse(folder, -1, folder.getFileSystem(job)));
      }
    }
    files.removeIf(file -> file.getLen() == 0);
    return spaced(files);
  }

  private static List<FileSplit> pieces(List<FileStatus> files, int pieces) {
    List<FileSplit> places = new ArrayList<>();
    for (FileStatus file : files) {
      long length = (file.getLen() + pieces - 1) / pieces;
      for (int piece = 0; piece < pieces; piece++) {
        places.add(new FileSplit(file.getPath(), piece * length, length, new String[0]));
      }
    }
    return spaced(places);
  }

  private List<Path> folders() {
    if (!table.isPartitioned()) {
      return Collections.singletonList(table.getDataLocation());
    }
    return Internals.partitions(source).getPartitions().stream()
        .filter(partition ->
            partition
                .getTPartition()
                .getSd()
                .getInputFormat()
                .equals(table.getSd().getInputFormat()))
        .map(Partition::getDataLocation)
        .sorted()
        .collect(toList());
  }

  private <K, V> void read(InputFormat<K, V> format, FileSplit place, int mostRows, int step)
      throws IOException, SerDeException {
    Deserializer deserializer = table.getDeserializer();
    StructObjectInspector inspector = (StructObjectInspector) deserializer.getObjectInspector();
    try (RecordReader<K, V> reader = format.getRecordReader(place, job, Reporter.NULL)) {
      K key = reader.createKey();
      V value = reader.createValue();
      for (int count = 0;
          count < mostRows && allowance.lasts() && reader.next(key, value);
          count++) {
        if (count % step > 0) {
          continue;
        }
        Object stored = deserializer.deserialize((Writable) value);
        Object[] row = new Object[columns.length()];
        for (int column : columns) {
          StructField field = inspector.getAllStructFieldRefs().get(column);
          row[column] =
              ObjectInspectorUtils.copyToStandardObject(
                  inspector.getStructFieldData(stored, field),
                  field.getFieldObjectInspector(),
                  ObjectInspectorUtils.ObjectInspectorCopyOption.WRITABLE);
        }
        rows.add(row);
      }
    }
  }

  private static <T> List<T> spaced(List<T> all) {
    int count = Math.min(PLACES, all.size());
    return IntStream.range(0, count)
        .mapToObj(i -> all.get(i * all.size() / count))
        .collect(toList());
  }
}
