-- fires: each set keeps its grouping__id, and real NULL keys stay apart from rolled-up ones
select shop, item, note, grouping(item), grouping__id, count(*), avg(price), max(note) from sales group by rollup (shop, item, note);

-- fires: a key that the coarse sets leave out of the middle
select shop, item, qty, grouping__id, sum(price) from sales group by shop, item, qty grouping sets ((shop, item, qty), (shop), (qty), (shop, qty));

-- fires: the grand total of no rows counts 0
select shop, item, count(*), sum(qty) from no_rows group by cube (shop, item);

-- keeps: no key is missing from two sets
select shop, count(*) from sales group by rollup (shop);

-- keeps: distinct counts do not add up
select shop, item, count(distinct qty) from sales group by cube (shop, item);

-- keeps: a limit could give other rows the second time
select shop, item, count(*) from (select shop, item from sales limit 100) l group by cube (shop, item);
