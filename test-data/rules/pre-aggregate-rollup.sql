-- fires: real NULL keys stay apart from rolled-up ones
select shop, item, grouping(shop), grouping__id, count(*), avg(price), max(note) from sales group by cube (item, shop);

-- fires: the grand total of no rows counts 0
select shop, count(*), sum(qty) from no_rows group by rollup (shop);

-- keeps: distinct counts do not add up
select shop, count(distinct item) from sales group by rollup (shop);

-- keeps: a partial sum of this precision could overflow
select kind, sum(cost) from items group by rollup (kind);

-- keeps: an unknown call cannot be split
select shop, percentile(qty, 0.5) from sales group by rollup (shop);
