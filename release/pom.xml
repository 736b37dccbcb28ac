<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-release</artifactId>
  <description>The release archive</description>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only so that the jar is built first. -->
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-hive-hooks</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>single</goal></goals>
            <configuration>
              <finalName>propolis-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <recompressZippedFiles>false</recompressZippedFiles>
              <descriptors><descriptor>archive.xml</descriptor></descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
