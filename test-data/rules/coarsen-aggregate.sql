-- fires: sums, counts and bounds roll up, and a distinct key needs no partial result
select shop, sum(s), sum(n), max(m), count(distinct item)
from (select shop, item, note, sum(price) s, count(qty) n, max(id) m from sales group by shop, item, note) t group by shop;

-- keeps: it counts the groups
select shop, count(*), sum(s) from (select shop, item, sum(price) s from sales group by shop, item) t group by shop;

-- keeps: the largest sum depends on the groups
select shop, max(s) from (select shop, item, sum(price) s from sales group by shop, item) t group by shop;

-- keeps: a filter looks at a partial result
select shop, sum(s) from (select shop, item, sum(qty) s from sales group by shop, item having sum(qty) > 3) t group by shop;

-- keeps: distinct counts do not add up
select shop, sum(n) from (select shop, item, sum(distinct qty) n from sales group by shop, item) t group by shop;

-- keeps: the sum of no counts is NULL
select sum(n) from (select shop, count(*) n from no_rows group by shop) t;

-- fires: keys that an outer join pads
select kind, sum(n) from (select i.kind, s.shop, count(s.id) n from sales s full join items i on i.item = s.item group by i.kind, s.shop) t
group by kind;
