package dev.propolis.acceptance;

import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test fresh connections, so that no setting leaks into the next. */
abstract class ComparingTest {
  /** A CTE with two consumers whose filters differ. */
  static final String TOTALS =
      """
      with totals as (select shop, item, sum(price) as revenue, max(qty) as most from sales group by shop, item)
      select a.item, a.revenue, b.revenue as other from totals a join totals b on a.item = b.item
      where a.shop = 1 and b.shop = 2\
      """;

  Comparison hive;

  @BeforeEach
  void connect() throws SQLException, IOException {
    hive = new Comparison();
  }

  @AfterEach
  void disconnect() throws SQLException {
    hive.close();
  }
}
