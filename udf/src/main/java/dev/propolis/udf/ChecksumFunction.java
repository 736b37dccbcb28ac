package dev.propolis.udf;

import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.StringObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Text;

/**
 * {@code propolis_checksum(a, b, ...)}: the number of rows and a sum of their hashes, as {@code
 * rows:hex}.
 */
@Description(
    name = ChecksumFunction.NAME,
    value = "_FUNC_(column, ...) - a checksum of the rows that does not depend on their order")
@SuppressWarnings(
    "deprecation") // Hive has deprecated its interfaces for aggregates without replacing them.
public final class ChecksumFunction
    extends org.apache.hadoop.hive.ql.udf.generic.AbstractGenericUDAFResolver {
  public static final String NAME = "propolis_checksum";

  @Override
  public GenericUDAFEvaluator getEvaluator(TypeInfo[] arguments) throws SemanticException {
    if (arguments.length == 0) {
      throw new UDFArgumentException(
          NAME + " needs columns; for all of them, write " + NAME + "(struct(*))");
    }
    return new Evaluator();
  }

  /** Partial results have the form of the final one. */
  public static final class Evaluator extends GenericUDAFEvaluator {
    private transient ObjectInspector[] inputs;

    @Override
    public ObjectInspector init(Mode mode, ObjectInspector[] parameters) throws HiveException {
      super.init(mode, parameters);
      inputs = parameters.clone();
      return PrimitiveObjectInspectorFactory.writableStringObjectInspector;
    }

    @Override
    public AggregationBuffer getNewAggregationBuffer() {
      return new State();
    }

    @Override
    public void reset(AggregationBuffer buffer) {
      ((State) buffer).rows = 0;
      ((State) buffer).sum = 0;
    }

    @Override
    public void iterate(AggregationBuffer buffer, Object[] row) {
      long hash = 1;
      for (int i = 0; i < inputs.length; i++) {
        hash = ValueHash.next(hash, ValueHash.of(row[i], inputs[i]));
      }
      ((State) buffer).rows++;
      // A sum and not XOR, so that a pair of equal rows does not cancel out.
      ((State) buffer).sum += hash;
    }

    @Override
    public void merge(AggregationBuffer buffer, Object partial) {
      if (partial != null) {
        String[] parts =
            ((StringObjectInspector) inputs[0]).getPrimitiveJavaObject(partial).split(":", 2);
        ((State) buffer).rows += Long.parseLong(parts[0]);
        ((State) buffer).sum += Long.parseUnsignedLong(parts[1], 16);
      }
    }

    @Override
    public Object terminatePartial(AggregationBuffer buffer) {
      return terminate(buffer);
    }

    @Override
    public Object terminate(AggregationBuffer buffer) {
      return new Text(((State) buffer).rows + ":" + Long.toHexString(((State) buffer).sum));
    }
  }

  private static final class State extends GenericUDAFEvaluator.AbstractAggregationBuffer {
    private long rows;
    private long sum;
  }
}
