package dev.propolis.hive;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.parse.SemanticAnalyzer;
import org.apache.hadoop.hive.ql.parse.TableMask;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAccessControlException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveOperationType;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HivePrivilegeObject;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * What the user may see of a table. Hive asks only after analysis, which is too late for a sample.
 */
final class ReadAccess {
  private ReadAccess() {}

  /** Whether the user could select these columns, with no row filtered and no value masked. */
  static boolean isUnrestricted(
      SemanticAnalyzer analyzer, HiveConf conf, Table table, List<String> columns)
      throws HiveException {
    TableMask masks = new TableMask(analyzer, conf, false);
    if (masks.isEnabled()) {
      List<String> all = table.getAllCols().stream().map(FieldSchema::getName).collect(toList());
      List<HivePrivilegeObject> changed = masks.applyRowFilterAndColumnMasking(objects(table, all));
      if (changed != null && !changed.isEmpty()) {
        return false;
      }
    }
    return !conf.getBoolVar(ConfVars.HIVE_AUTHORIZATION_ENABLED) || maySelect(conf, table, columns);
  }

  private static boolean maySelect(HiveConf conf, Table table, List<String> columns)
      throws HiveException {
    SessionState session = SessionState.get();
    HiveAuthzContext.Builder request = new HiveAuthzContext.Builder();
    request.setUserIpAddress(session.getUserIpAddress());
    request.setForwardedAddresses(session.getForwardedAddresses());
    request.setCommandString(conf.getQueryString());
    try {
      session
          .getAuthorizerV2()
          .checkPrivileges(
              HiveOperationType.QUERY, objects(table, columns), new ArrayList<>(), request.build());
      return true;
    } catch (HiveAccessControlException denied) {
      return false;
    }
  }

  private static List<HivePrivilegeObject> objects(Table table, List<String> columns) {
    return new ArrayList<>(
        Collections.singleton(
            new HivePrivilegeObject(
                table.getDbName(),
                table.getTableName(),
                columns,
                table.getOwner(),
                table.getOwnerType())));
  }
}
