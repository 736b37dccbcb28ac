<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-acceptance</artifactId>
  <description>Tests of the packaged jar on a real HiveServer2</description>

  <dependencies>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-hive-hooks</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    </dependencies>

  <properties>
    <excludedGroups>slow</excludedGroups>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>--add-opens=java.base/java.net=ALL-UNNAMED -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8</argLine>
          <systemPropertyVariables>
            <propolis.root>${project.basedir}/..</propolis.root>
            <propolis.jar>${project.basedir}/../hive-hooks/target/propolis.jar</propolis.jar>
            <propolis.workload>${project.basedir}/../test-data/workload</propolis.workload>
            <log4j.configurationFile>propolis-cli-log4j2.properties</log4j.configurationFile>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
