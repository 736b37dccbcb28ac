package dev.propolis.acceptance.server;

import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.security.HiveAuthenticationProvider;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizerFactory;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizerImpl;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzPluginException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzSessionContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveMetastoreClientFactory;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HivePrivilegeObject;
import org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAccessControllerWrapper;
import org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAuthorizationValidator;

/**
 * SQL-standard authorization plus, for the user "masked", a row filter and a column mask as Ranger
 * gives them.
 */
public final class MaskingAuthorizerFactory implements HiveAuthorizerFactory {
  @Override
  public HiveAuthorizer createHiveAuthorizer(
      HiveMetastoreClientFactory metastore,
      HiveConf conf,
      HiveAuthenticationProvider user,
      HiveAuthzSessionContext session)
      throws HiveAuthzPluginException {
    SQLStdHiveAccessControllerWrapper access =
        new SQLStdHiveAccessControllerWrapper(metastore, conf, user, session);
    return new HiveAuthorizerImpl(
        access, new SQLStdHiveAuthorizationValidator(metastore, conf, user, access, session)) {
      @Override
      public boolean needTransform() {
        return true;
      }

      @Override
      public List<HivePrivilegeObject> applyRowFilterAndColumnMasking(
          HiveAuthzContext context, List<HivePrivilegeObject> tables) {
        List<HivePrivilegeObject> masked =
            tables.stream()
                .filter(table ->
                    user.getUserName().equals("masked")
                        && table.getObjectName().matches("pay|texts"))
                .toList();
        for (HivePrivilegeObject table : masked) {
          table.setRowFilterExpression(
              table.getObjectName().equals("pay") ? "team <> 'board'" : "id > 0");
          table.setCellValueTransformers(
              table.getColumns().stream()
                  .map(c -> c.equals("salary") ? "salary - salary % 100" : c)
                  .toList());
        }
        return masked;
      }
    };
  }
}
