package dev.propolis.hive;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rex.RexExecutor;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hive.ql.ddl.DDLSemanticAnalyzerFactory;
import org.apache.hadoop.hive.ql.lock.CompileLockFactory;
import org.apache.hadoop.hive.ql.optimizer.calcite.RelOptHiveTable;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.CalcitePlanner;
import org.apache.hadoop.hive.ql.parse.PrunedPartitionList;
import org.apache.hive.common.util.HiveVersionInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The private members of Hive that Propolis uses, all looked up before the first statement is
 * touched.
 */
final class Internals {
  private static final Logger LOG = LoggerFactory.getLogger(Internals.class);
  private static final String TESTED_VERSION = "4.0.1";
  private static final Internals INSTANCE = new Internals();

  private Field analyzersByToken;
  private Field rowResolvers;
  private Field profiles;
  private Field missingStatistics;
  private Field keepsJoinOrder;
  private Field partitionList;
  private Field compileLock;
  private Method removeSubqueries;
  private Method orderJoins;
  private Method finishPlan;
  private Object windowProfile;
  private String obstacle;

  private Internals() {
    String version = HiveVersionInfo.getVersion();
    try {
      if (version.equals(TESTED_VERSION) || version.startsWith(TESTED_VERSION + "-")) {
        lookUp();
      } else {
        obstacle =
            "Propolis is tested with Hive " + TESTED_VERSION + ", and this is " + version + ".";
      }
    } catch (ReflectiveOperationException | LinkageError e) {
      obstacle = "This build of Hive lacks a member that Propolis needs: " + e + ".";
    }
    if (obstacle != null) {
      LOG.warn("Propolis is switched off. {}", obstacle);
    }
  }

  private void lookUp() throws ReflectiveOperationException {
    Class<?> action = CalcitePlanner.CalcitePlannerAction.class;

    analyzersByToken = DDLSemanticAnalyzerFactory.class.getDeclaredField("TYPE_TO_ANALYZER");
    rowResolvers = action.getDeclaredField("relToHiveRR");
    profiles = CalcitePlanner.class.getDeclaredField("profilesCBO");
    windowProfile =
        constant(
            Class.forName(CalcitePlanner.class.getName() + "$ExtendedCBOProfile"),
            "WINDOWING_POSTPROCESSING");
    missingStatistics = CalcitePlanner.class.getDeclaredField("noColsMissingStats");
    keepsJoinOrder = CalcitePlanner.class.getDeclaredField("disableSemJoinReordering");
    partitionList = RelOptHiveTable.class.getDeclaredField("partitionList");
    compileLock = CompileLockFactory.class.getDeclaredField("SERIALIZABLE_COMPILE_LOCK");
    removeSubqueries =
        action.getDeclaredMethod("removeSubqueries", RelNode.class, RelMetadataProvider.class);
    Class<?>[] phase = {RelNode.class, RelMetadataProvider.class, RexExecutor.class};
    orderJoins = action.getDeclaredMethod("applyJoinOrderingTransform", phase);
    finishPlan = action.getDeclaredMethod("applyPostJoinOrderingTransform", phase);
    AccessibleObject.setAccessible(
        new AccessibleObject[] {
          analyzersByToken,
          rowResolvers,
          profiles,
          missingStatistics,
          keepsJoinOrder,
          partitionList,
          compileLock,
          removeSubqueries,
          orderJoins,
          finishPlan
        },
        true);
  }

  private static Object constant(Class<?> type, String name) throws NoSuchFieldException {
    return Arrays.stream(type.getEnumConstants())
        .filter(value -> value.toString().equals(name))
        .findAny()
        .orElseThrow(() -> new NoSuchFieldException(name));
  }

  /** Why Propolis cannot work in this server, if it cannot. */
  static Optional<String> obstacle() {
    return Optional.ofNullable(INSTANCE.obstacle);
  }

  @SuppressWarnings("unchecked")
  static Map<Integer, Class<? extends BaseSemanticAnalyzer>> analyzersByToken() {
    return (Map<Integer, Class<? extends BaseSemanticAnalyzer>>)
        get(INSTANCE.analyzersByToken, null);
  }

  static void setRowResolvers(CalcitePlanner.CalcitePlannerAction action, Object resolvers) {
    set(INSTANCE.rowResolvers, action, resolvers);
  }

  static boolean reordersJoins(CalcitePlanner analyzer) {
    return get(INSTANCE.profiles, analyzer).toString().contains("JOIN_REORDERING");
  }

  /** Hive prepares windows for conversion only if the statement's text has one. */
  @SuppressWarnings("unchecked")
  static void expectWindows(CalcitePlanner analyzer) {
    ((Set<Object>) get(INSTANCE.profiles, analyzer)).add(INSTANCE.windowProfile);
  }

  static AtomicInteger missingStatistics(CalcitePlanner analyzer) {
    return (AtomicInteger) get(INSTANCE.missingStatistics, analyzer);
  }

  /** An action that undoes what further optimizer runs change in the analyzer. */
  static Runnable snapshot(CalcitePlanner analyzer) {
    Object keepsOrder = get(INSTANCE.keepsJoinOrder, analyzer);
    int missing = missingStatistics(analyzer).get();
    return () -> {
      set(INSTANCE.keepsJoinOrder, analyzer, keepsOrder);
      missingStatistics(analyzer).set(missing);
    };
  }

  /**
   * The lock under which the server compiles one statement at a time, unless it compiles in
   * parallel.
   */
  static ReentrantLock compileLock() {
    return (ReentrantLock) get(INSTANCE.compileLock, null);
  }

  static PrunedPartitionList partitions(RelOptHiveTable table) {
    return (PrunedPartitionList) get(INSTANCE.partitionList, table);
  }

  static RelNode removeSubqueries(Object action, RelNode plan, RelMetadataProvider metadata) {
    return invoke(INSTANCE.removeSubqueries, action, plan, metadata);
  }

  static RelNode orderJoins(
      Object action, RelNode plan, RelMetadataProvider metadata, RexExecutor executor) {
    return invoke(INSTANCE.orderJoins, action, plan, metadata, executor);
  }

  static RelNode finishPlan(
      Object action, RelNode plan, RelMetadataProvider metadata, RexExecutor executor) {
    return invoke(INSTANCE.finishPlan, action, plan, metadata, executor);
  }

  private static Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void set(Field field, Object owner, Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static RelNode invoke(Method method, Object owner, Object... arguments) {
    try {
      return (RelNode) method.invoke(owner, arguments);
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
