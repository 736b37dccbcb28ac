package dev.propolis.udf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hive.common.util.Murmur3;

/**
 * A 64-bit hash of any Hive value. Hive's own has 32 bits, and gives NULL, 0 and '' the same one.
 */
final class ValueHash {
  /**
   * Rounds a double to about nine digits: its last ones depend on the order in which it was summed.
   */
  private static final int NOISY_BITS = 22;

  private ValueHash() {}

  static long of(Object value, ObjectInspector type) {
    if (value == null) {
      return 0;
    }
    long hash = 1;
    if (type instanceof PrimitiveObjectInspector) {
      return primitive(((PrimitiveObjectInspector) type).getPrimitiveJavaObject(value));
    } else if (type instanceof ListObjectInspector) {
      ListObjectInspector list = (ListObjectInspector) type;
      for (Object element : list.getList(value)) {
        hash = next(hash, of(element, list.getListElementObjectInspector()));
      }
    } else if (type instanceof MapObjectInspector) {
      MapObjectInspector map = (MapObjectInspector) type;
      for (Map.Entry<?, ?> entry : map.getMap(value).entrySet()) {
        hash +=
            next(
                next(1, of(entry.getKey(), map.getMapKeyObjectInspector())),
                of(entry.getValue(), map.getMapValueObjectInspector()));
      }
    } else if (type instanceof StructObjectInspector) {
      StructObjectInspector struct = (StructObjectInspector) type;
      for (StructField field : struct.getAllStructFieldRefs()) {
        hash =
            next(
                hash, of(struct.getStructFieldData(value, field), field.getFieldObjectInspector()));
      }
    } else {
      UnionObjectInspector union = (UnionObjectInspector) type;
      hash =
          next(
              union.getTag(value),
              of(union.getField(value), union.getObjectInspectors().get(union.getTag(value))));
    }
    return hash;
  }

  /** Adds one part to a hash, so that the order of the parts matters. */
  static long next(long hash, long part) {
    return Murmur3.hash64(Murmur3.hash64(hash) + part);
  }

  private static long primitive(Object value) {
    if (value instanceof Double || value instanceof Float) {
      long bits = Double.doubleToLongBits(((Number) value).doubleValue());
      return Murmur3.hash64((bits + (1L << (NOISY_BITS - 1))) >> NOISY_BITS);
    }
    return value == null
        ? 0
        : Murmur3.hash64(
            value instanceof byte[] ? (byte[]) value : value.toString().getBytes(UTF_8));
  }
}
