-- What share of its region, and of the world, does each nation's revenue have?
-- habit: a reporting tool's nested aliases, with the whole join again for each total
select t0.r as region, t0.n as nation, t0.m as revenue,
       cast(t0.m / t1.m as decimal(9,4)) as of_region, cast(t0.m / t2.m as decimal(9,4)) as of_world
from (select `a3`.`n_regionkey` r, `a3`.`n_name` n, sum(`a1`.`l_extendedprice`) m
      from lineitem `a1` join supplier `a2` on (`a1`.`l_suppkey` = `a2`.`s_suppkey`)
      join nation `a3` on (`a2`.`s_nationkey` = `a3`.`n_nationkey`)
      where (`a1`.`l_shipdate` >= date '1994-01-01') group by `a3`.`n_regionkey`, `a3`.`n_name`) t0
join (select `b3`.`n_regionkey` r, sum(`b1`.`l_extendedprice`) m
      from lineitem `b1` join supplier `b2` on (`b1`.`l_suppkey` = `b2`.`s_suppkey`)
      join nation `b3` on (`b2`.`s_nationkey` = `b3`.`n_nationkey`)
      where (`b1`.`l_shipdate` >= date '1994-01-01') group by `b3`.`n_regionkey`) t1 on (t0.r <=> t1.r)
cross join (select sum(`c1`.`l_extendedprice`) m
      from lineitem `c1` join supplier `c2` on (`c1`.`l_suppkey` = `c2`.`s_suppkey`)
      join nation `c3` on (`c2`.`s_nationkey` = `c3`.`n_nationkey`)
      where (`c1`.`l_shipdate` >= date '1994-01-01')) t2;
