-- fires: other keys and filters, with an average and a grand total
select shop, avg(price), count(note) from sales where qty > 1 group by shop
union all select item, avg(price), count(*) from sales where note <> 'a' group by item
union all select 0, avg(price), count(*) from sales where qty > 100;

-- fires: a group that one side of an outer join lacks stays absent
select a.item, a.n, b.item, b.s
from (select item, count(*) n from sales where shop = 1 group by item) a
full join (select item, sum(price) s from sales where shop = 2 group by item) b on a.item = b.item;

-- fires: a correlated subquery for each column
select i.item, (select count(*) from sales s where s.item = i.item), (select max(id) from sales s where s.item = i.item and shop = 1) from items i;

-- fires: totals of no rows
select shop, count(*) from no_rows group by shop union all select 0, count(qty) from no_rows;

-- keeps: distinct counts do not add up
select shop, count(distinct qty) from sales group by shop union all select item, count(distinct qty) from sales group by item;

-- keeps: a partial sum of this precision could overflow
select item, sum(cost) from items group by item union all select 0, sum(cost) from items;

-- keeps: floating-point keys
select weight, count(*) from sales group by weight union all select 0, count(*) from sales;

-- keeps: other joins
select s.shop, count(*) from sales s join items i on i.item = s.item group by s.shop
union all select s.qty, count(*) from sales s join items i on i.item = s.shop group by s.qty;
