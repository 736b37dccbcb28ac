package dev.propolis.udf;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;

/** {@code SELECT propolis_decisions()}: one row for each decision of the previous statement. */
@Description(
    name = DecisionsFunction.NAME,
    value = "_FUNC_() - the decisions of the previous statement, as rows")
public final class DecisionsFunction extends GenericUDTF {
  public static final String NAME = "propolis_decisions";

  /** Where the hook keeps the previous record while this statement's own replaces it. */
  public static final String PREVIOUS = "propolis.internal.previous";

  private static final List<String> COLUMNS =
      Arrays.asList("rule", "subject", "chosen", "reason", "alternatives", "overrule");

  /** Read at compile time and sent with the plan, since tasks have no session. */
  private String record;

  /** Hive's cost-based optimizer calls only this deprecated form. */
  @Override
  @SuppressWarnings("deprecation")
  public StructObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
    if (arguments.length > 0) {
      throw new UDFArgumentException(NAME + " takes no arguments");
    }
    if (record == null) {
      record = SessionState.get().getConf().get(PREVIOUS, "");
    }
    ObjectInspector text = PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        COLUMNS, Collections.nCopies(COLUMNS.size(), text));
  }

  @Override
  public void process(Object[] arguments) throws HiveException {
    if (record.isEmpty()) {
      return;
    }
    for (JsonElement decision :
        JsonParser.parseString(record).getAsJsonObject().getAsJsonArray("decisions")) {
      forward(
          COLUMNS.stream().map(column -> text(decision.getAsJsonObject().get(column))).toArray());
    }
  }

  private static String text(JsonElement value) {
    if (!value.isJsonArray()) {
      return value.isJsonNull() ? null : value.getAsString();
    }
    StringJoiner costs = new StringJoiner(", ");
    for (JsonElement alternative : value.getAsJsonArray()) {
      costs.add(
          text(alternative.getAsJsonObject().get("name"))
              + " "
              + alternative.getAsJsonObject().get("cost")
              + " s");
    }
    return costs.toString();
  }

  @Override
  public void close() {
    // Nothing is held back.
  }

  @Override
  public String toString() {
    return NAME;
  }
}
