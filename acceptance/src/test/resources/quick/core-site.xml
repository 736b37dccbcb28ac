<?xml version="1.0" encoding="UTF-8"?>
<!-- Not in hive-site.xml, which local Tez does not read when it copies a task's resources. -->
<configuration>
  <property>
    <name>fs.file.impl</name>
    <value>dev.propolis.acceptance.server.QuickLocalFiles</value>
  </property>
  <property>
    <name>fs.AbstractFileSystem.file.impl</name>
    <value>dev.propolis.acceptance.server.QuickLocalFiles$ForFileContext</value>
  </property>
</configuration>
