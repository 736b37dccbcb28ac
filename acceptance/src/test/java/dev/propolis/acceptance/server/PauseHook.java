package dev.propolis.acceptance.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;

/**
 * Holds a compiled statement back: it creates the file that {@code propolis.pause} names, and waits
 * until that is gone.
 */
public final class PauseHook implements ExecuteWithHookContext {
  @Override
  public void run(HookContext context) throws IOException, InterruptedException {
    String name = context.getConf().get("propolis.pause");
    if (name != null) {
      Path file = Files.createFile(Path.of(name));
      while (Files.exists(file)) {
        Thread.sleep(20);
      }
    }
  }
}
