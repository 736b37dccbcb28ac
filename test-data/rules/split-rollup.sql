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

-- keeps: Hive's own plan takes another column for the key, so the branches would differ in type
with c as (select count(*) k, shop, max(price) d, note, max(qty) t from sales group by shop, note)
select shop, note, sum(d) / sum(n) from (
  select k, shop, note, t, sum(d) d, count(d) n from c where shop = 1 and (note in ('a', 'b') or d is null) and k <> 3 group by k, shop, note, t) f
where shop <> 0 group by rollup (shop, note);

-- fires: keys that an outer join pads
select i.kind, s.shop, s.id, grouping__id, count(i.cost), sum(s.qty) from sales s full join items i on i.item = s.item
group by rollup (i.kind, s.shop, s.id);
