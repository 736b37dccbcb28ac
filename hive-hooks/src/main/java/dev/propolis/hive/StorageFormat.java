package dev.propolis.hive;

import dev.propolis.plan.TemporaryTable;
import org.apache.calcite.rel.RelNode;
import org.apache.hadoop.hive.ql.io.HiveSequenceFileInputFormat;
import org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat;
import org.apache.hadoop.hive.ql.io.orc.OrcInputFormat;
import org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat;
import org.apache.hadoop.hive.ql.io.orc.OrcSerde;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe;

/**
 * The file formats of temporary tables. Each is used only for the types whose every value it
 * returns unchanged.
 */
enum StorageFormat {
  /**
   * ORC turns -0.0 into 0.0, moves timestamps just before 1970 and has no intervals. Its default
   * calendar would also move the dates that October 1582 skipped.
   */
  ORC(OrcSerde.class, OrcInputFormat.class, OrcOutputFormat.class),

  /**
   * The encoding in which Hive itself passes rows between stages. With Hadoop's input format, Hive
   * would pick a vectorized reader that fails unless a table's last column is read.
   */
  BINARY_ROWS(
      LazyBinarySerDe.class, HiveSequenceFileInputFormat.class, HiveSequenceFileOutputFormat.class);

  private final String serde;
  private final String input;
  private final String output;

  StorageFormat(Class<?> serde, Class<?> input, Class<?> output) {
    this.serde = serde.getName();
    this.input = input.getName();
    this.output = output.getName();
  }

  static StorageFormat forPlan(RelNode plan) {
    return TemporaryTable.fitsOrc(plan) ? ORC : BINARY_ROWS;
  }

  /**
   * The clause of an INSERT OVERWRITE DIRECTORY that writes it. Building ORC's dictionaries would
   * take longer than all the rest of writing a text.
   */
  String clause() {
    return "ROW FORMAT SERDE '"
        + serde
        + "' WITH SERDEPROPERTIES ('orc.proleptic.gregorian'='true', 'orc.compress'='SNAPPY',"
        + " 'orc.dictionary.key.threshold'='0')"
        + " STORED AS INPUTFORMAT '"
        + input
        + "' OUTPUTFORMAT '"
        + output
        + "'";
  }

  void applyTo(Table table) throws HiveException {
    table.setSerializationLib(serde);
    table.setInputFormatClass(input);
    table.setOutputFormatClass(output);
  }
}
