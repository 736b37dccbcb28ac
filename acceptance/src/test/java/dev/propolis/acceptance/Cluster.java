package dev.propolis.acceptance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.minihs2.MiniHs2;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.tez.test.MiniTezCluster;

/** HDFS and YARN in this JVM. Each Tez application master and task gets a JVM of its own. */
final class Cluster implements AutoCloseable {
  /** The least that HDFS allows. An open file's length grows by whole blocks. */
  static final int BLOCK_BYTES = 1 << 20;

  private static final String CONTAINER_JVM = "-Xmx400m -XX:+UseSerialGC -XX:TieredStopAtLevel=1";

  private final Path folder;
  private final Path javaHome;
  private final MiniDFSCluster hdfs;
  private final MiniTezCluster yarn;

  Cluster(Path folder, Path javaHome) throws IOException {
    for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
      assertThat(each.isLoopback())
          .as("Tez would listen on %s; use scripts/cluster-test", each.getName())
          .isTrue();
    }
    this.folder = folder;
    this.javaHome = javaHome;
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
    hdfs = new MiniDFSCluster.Builder(conf, folder.resolve("hdfs").toFile()).build();
    hdfs.waitActive();

    conf.set("fs.defaultFS", hdfs.getURI().toString());
    // Room for two sessions, each with an application master and two tasks.
    conf.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", 6 * 512);
    conf.setInt("yarn.scheduler.minimum-allocation-mb", 512);
    conf.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 100);
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.setInt("yarn.scheduler.capacity.root.default.capacity", 100);
    conf.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 0.5f);
    conf.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    yarn = new MiniTezCluster("propolis");
    yarn.init(conf);
    yarn.start();
  }

  FileSystem files() throws IOException {
    return hdfs.getFileSystem();
  }

  /** Moves a server from local mode to this cluster. */
  MiniHs2.Builder attach(MiniHs2.Builder server) throws IOException {
    return server
        .javaHome(javaHome)
        .install(clientSettings())
        .set("mapreduce.framework.name", "yarn")
        .set("tez.local.mode", "false")
        .set("tez.local.mode.without.network", "false")
        .set("tez.runtime.optimize.local.fetch", "false")
        .set("tez.use.cluster.hadoop-libs", "true")
        .set("tez.am.tez-ui.webservice.enable", "false")
        .set("tez.task.am.heartbeat.interval-ms.max", "100")
        .set("tez.task.get-task.sleep.interval-ms.max", "100")
        .set("tez.am.am-rm.heartbeat.interval-ms.max", "100")
        .set("tez.am.resource.memory.mb", "512")
        .set("tez.am.launch.cmd-opts", CONTAINER_JVM)
        .set("tez.am.launch.env", "JAVA_HOME=" + javaHome)
        .set("tez.task.launch.env", "JAVA_HOME=" + javaHome)
        .set("hive.tez.container.size", "512")
        .set("hive.tez.java.opts", CONTAINER_JVM)
        .set("hive.auto.convert.join.noconditionaltask.size", "10000000")
        .set("hive.jar.path", Servers.jarOf(Driver.class).toString());
  }

  /** A folder like a client's /etc/hadoop/conf. */
  private Path clientSettings() throws IOException {
    Configuration core = new Configuration(false);
    core.set("fs.defaultFS", hdfs.getURI().toString());
    core.setInt("dfs.replication", 1);
    core.setInt("dfs.blocksize", BLOCK_BYTES);
    Configuration site = new Configuration(false);
    for (String key : new String[] {"address", "scheduler.address", "webapp.address"}) {
      String name = "yarn.resourcemanager." + key;
      site.set(name, yarn.getConfig().get(name));
    }
    Path conf = Files.createDirectories(folder.resolve("conf"));
    site.set("yarn.application.classpath", conf + "," + nodeJars());
    for (Map.Entry<String, Configuration> file :
        Map.of("core-site.xml", core, "hdfs-site.xml", core, "yarn-site.xml", site).entrySet()) {
      try (Writer out = Files.newBufferedWriter(conf.resolve(file.getKey()))) {
        file.getValue().writeXml(out);
      }
    }
    return conf;
  }

  /** What a node has installed: nothing of Hive or Propolis, which the server must ship. */
  private static String nodeJars() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(".jar"))
        .filter(jar -> !new File(jar).getName().matches("(hive|propolis)-.*|.*-tests\\.jar"))
        .collect(joining(","));
  }

  @Override
  public void close() {
    yarn.stop();
    hdfs.shutdown();
  }
}
