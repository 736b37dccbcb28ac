package dev.propolis.plan;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.hadoop.hive.ql.optimizer.calcite.translator.TypeConverter;

/**
 * A stand-in for a sub-plan. It declares all of the sub-plan's columns, so that Hive's optimizer
 * decides which are read; only those are stored.
 */
public final class TemporaryTable {
  /** Hive's own and virtual columns begin with an underscore or have two in a row. */
  private static final Pattern PLAIN_NAME = Pattern.compile("(?!.*__)[a-z][a-z0-9_]*");

  private static final Pattern SAFE_IN_ORC =
      Pattern.compile(
          "boolean|(tiny|small|big)?int|date|string|binary|(decimal|varchar|char)\\(.*");

  private final String name;
  private final RelDataType rowType;
  private final ImmutableBitSet stored;
  private final RelNode contents;

  /** A table that is never written. It shows what readers would ask of {@code node}. */
  public static TemporaryTable placeholder(String name, RelNode node) {
    return new TemporaryTable(
        name, node, node.getRowType().getFieldNames(), ImmutableBitSet.of(), null);
  }

  /** A table with the columns of {@code node}, whose stored ones {@code contents} computes. */
  public TemporaryTable(
      String name,
      RelNode node,
      List<String> columnNames,
      ImmutableBitSet stored,
      RelNode contents) {
    RelDataTypeFactory.Builder columns = node.getCluster().getTypeFactory().builder();
    for (RelDataTypeField field : node.getRowType().getFieldList()) {
      String column = columnNames.get(field.getIndex());
      columns.add(
          PLAIN_NAME.matcher(column).matches() ? column : "column" + field.getIndex(),
          field.getType());
    }
    this.name = name;
    this.rowType = columns.uniquify().build();
    this.stored = stored;
    this.contents = contents;
  }

  /** The temporary table that a node scans, if it does. */
  public static Optional<TemporaryTable> scannedBy(RelNode node) {
    return Optional.ofNullable(
        node instanceof TableScan ? node.getTable().unwrap(TemporaryTable.class) : null);
  }

  public static Set<TemporaryTable> readBy(RelNode plan) {
    Set<TemporaryTable> tables = new LinkedHashSet<>();
    Plans.scans(plan).forEach(scan -> scannedBy(scan).ifPresent(tables::add));
    return tables;
  }

  /** Whether ORC returns every value of the plan's columns unchanged. */
  public static boolean fitsOrc(RelNode plan) {
    return plan.getRowType().getFieldList().stream()
        .allMatch(field -> fitsOrc(TypeConverter.convert(field.getType()).getTypeName()));
  }

  public static boolean fitsOrc(String hiveType) {
    return SAFE_IN_ORC.matcher(hiveType).matches();
  }

  public String name() {
    return name;
  }

  public RelDataType rowType() {
    return rowType;
  }

  public ImmutableBitSet stored() {
    return stored;
  }

  /** An optimized plan of the stored columns, for estimates; empty for a placeholder. */
  public Optional<RelNode> contents() {
    return Optional.ofNullable(contents);
  }
}
