package dev.propolis.cli.sweep;

import static java.util.stream.Collectors.joining;

import dev.propolis.cli.sql.HiveSession;
import java.sql.SQLException;
import java.util.stream.IntStream;

/** The sweeps' tables, with histograms. They are kept between runs. */
final class Tables {
  static final int WIDTH = 48;

  private Tables() {}

  static void use(HiveSession session) throws SQLException {
    session.run("create database if not exists sweeps");
    session.run("use sweeps");
    session.set("hive.stats.kll.enable", "true");
    create(session, "codes", 1, "u, pmod(u * 37, 100) as v");
    create(
        session,
        "events",
        2000,
        "id, u, concat('event-', id) as t, "
            + Sweep.SKEW.points().stream()
                .map(percent ->
                    "if(pmod(id * 31, 101) < %1$d, 0, u + 1) as k%1$d".formatted(percent))
                .collect(joining(", ")));
    create(
        session,
        "wide",
        600,
        "id, u, "
            + IntStream.range(0, WIDTH)
                .mapToObj(column ->
                    "id * (6364136223846793005 + %d) as c%d"
                        .formatted(2_000_000_014L * column, column))
                .collect(joining(", ")));
  }

  private static void create(HiveSession session, String name, int thousands, String columns)
      throws SQLException {
    if (!session.run("show tables like '" + name + "'").values().isEmpty()) {
      return;
    }
    session.run("drop table if exists loading");
    session.run(
        """
        create table loading stored as orc as select %s from (
          select cast(1000 * high + low as bigint) as id, pmod(low * 619 + high, 1000) as u
          from (select posexplode(split(space(%d), ' ')) as (high, s)) h
          lateral view posexplode(split(space(999), ' ')) l as low, s2) n\
        """
            .formatted(columns, thousands - 1));
    session.run("analyze table loading compute statistics for columns");
    session.run("alter table loading rename to " + name);
  }
}
