-- fires: each row against its group's average, which drops the NULL key
with t as (select shop, item, sum(price) as revenue from sales group by shop, item)
select t.shop, t.item, a.mean from t join (select shop, avg(revenue) as mean from t group by shop) a
on t.shop = a.shop where t.revenue <= a.mean;

-- fires: a correlated subquery
with t as (select shop, item, sum(price) as revenue from sales group by shop, item)
select a.shop, a.item from t a where a.revenue > (select avg(b.revenue) * 0.8 from t b where b.item = a.item);

-- fires: duplicate rows, a left join, and groups that the aggregate's filter empties
select s.shop, s.qty, a.n, a.most from sales s
left join (select shop, count(*) as n, max(price) as most from sales where qty > 4 group by shop) a on s.shop = a.shop;

-- fires: a grand total
with t as (select item, sum(qty) as qty from sales group by item)
select t.item, t.qty / g.total from t, (select sum(qty) as total from t) g;

-- fires: no rows at all
select s.id, a.n from no_rows s join (select shop, count(*) as n from no_rows group by shop) a on s.shop = a.shop;

-- fires: the rows before and after, by a rank that has no ties
with t as (select shop, item, sum(qty) as qty, rank() over (partition by shop order by item) as n from sales group by shop, item)
select t.shop, t.item, b.qty, a.qty from t join t b on t.shop = b.shop and t.n = b.n + 1
left join t a on t.shop = a.shop and t.n = a.n - 1;

-- keeps: a rank with ties
with t as (select shop, qty, rank() over (partition by shop order by item) as n from sales)
select t.shop, b.qty from t join t b on t.shop = b.shop and t.n = b.n + 1;

-- keeps: the join crosses partitions
with t as (select shop, id, row_number() over (partition by shop order by id) as n from sales)
select t.id, b.id from t join t b on t.n = b.n + 1;

-- keeps: a number that is no row number could wrap round
with t as (select item, sum(qty) as qty from sales group by item)
select t.qty, b.qty from t join t b on t.item = b.item + 1;

-- keeps: the join leaves a key out
select s.id, a.n from sales s join (select shop, item, count(*) as n from sales group by shop, item) a on s.shop = a.shop;

-- keeps: the key is joined to another column
select s.id, a.n from sales s join (select shop, count(*) as n from sales group by shop) a on s.item = a.shop;

-- keeps: the aggregate's rows stay without a partner
select s.id, a.n from (select * from sales where qty > 5) s
right join (select shop, count(*) as n from sales group by shop) a on s.shop = a.shop;

-- keeps: a DISTINCT call
select s.id, a.n from sales s join (select shop, count(distinct item) as n from sales group by shop) a on s.shop = a.shop;

-- keeps: the result calls a function that could fail on rows that both readers filter out
with t as (select shop, 'a' rlike note as hit, id from sales)
select t.hit, a.n from t join (select shop, count(*) as n from t where id < 4 group by shop) a on t.shop = a.shop where t.id < 4;

-- fires: narrow decimals and casts, on which a vectorized window would fail
with t as (select shop as k, price from sales order by k, price limit 8)
select a.price from t a where a.price > (select avg(b.price) from t b where b.price > cast(b.price / 3 as decimal(12,4)) and b.k = a.k);

-- fires: the window's key comes from the padded side of a join that Hive would take for an anti join
with t as (select s.id, i.kind from sales s left join items i on s.item = i.item where i.cost is null)
select t.id, a.n from t left join (select kind, count(*) as n from t group by kind) a on t.kind = a.kind and t.id > 3;
