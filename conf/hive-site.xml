<?xml version="1.0" encoding="UTF-8"?>
<!-- Add these properties to HiveServer2's hive-site.xml, and restart it. -->
<configuration>
  <property>
    <name>hive.aux.jars.path</name>
    <value>file:///opt/propolis/propolis.jar</value>
  </property>
  <property>
    <!-- If there are other hooks, keep them and name Propolis last, after a comma. -->
    <name>hive.semantic.analyzer.hook</name>
    <value>dev.propolis.PropolisHook</value>
  </property>
  <property>
    <!-- Shadow mode decides and logs but changes no plan. Set it to "on" when the log convinces you. -->
    <name>propolis.mode</name>
    <value>shadow</value>
  </property>
  <property>
    <!-- Under SQL-standard authorization or Ranger, lets users SET propolis.* -->
    <name>hive.security.authorization.sqlstd.confwhitelist.append</name>
    <value>propolis\..*</value>
  </property>
</configuration>
