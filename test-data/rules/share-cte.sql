-- fires: the union of the columns, and the OR of the filters
with t as (select shop, item, sum(price) as revenue, max(qty) as most, min(qty) as least from sales group by shop, item)
select item, revenue from t where shop = 1 union all select item, most from t where shop = 2;

-- fires: no filter, since one consumer has none
with t as (select shop, sum(price) as revenue from sales group by shop)
select revenue from t where shop = 1 union all select revenue from t;

-- fires: the largest limit
with t as (select s.id, i.kind from sales s join items i on i.item = s.item)
select count(id) from (select id from t limit 2) a union all select count(id) from (select id from t limit 4) b;

-- fires: no limit, since one consumer filters first
with t as (select s.id, i.kind from sales s join items i on i.item = s.item)
select count(id) from (select id from t limit 1) a union all select count(id) from (select id from t where kind = 'feed' limit 2) b;

-- fires: constants are not stored
with t as (select 'eur' as currency, shop, sum(price) as revenue from sales group by shop)
select a.currency, a.shop, b.revenue from t a join t b on a.shop = b.shop + 1;

-- fires: a view that is read twice
select a.shop, b.revenue from shop_totals a join shop_totals b on a.shop < b.shop;

-- fires: a subquery that is written twice, under other names
select * from (select shop, max(qty) as m from sales s group by shop) a
join (select shop as store, max(qty) as n from sales other group by shop) b on a.m > b.n;

-- fires: a CTE inside another
with inner_one as (select shop, item, sum(qty) as qty from sales group by shop, item),
outer_one as (select a.shop, sum(a.qty * b.qty) as score from inner_one a join inner_one b on a.item = b.item group by a.shop)
select x.shop, y.score from outer_one x join outer_one y on x.score < y.score;

-- fires: one consumer is a correlated subquery
with t as (select shop, item, max(qty) as qty from sales group by shop, item)
select a.shop, a.item from t a where a.qty > (select avg(b.qty) from t b where b.shop = a.shop);

-- fires: the table is empty
with t as (select shop, sum(qty) as qty from no_rows group by shop)
select count(*), max(a.qty) from t a full join t b on a.shop = b.qty;

-- fires: a consumer's test that could fail still runs after the one that guards it
with t as (select note, shop, count(*) as n from sales group by note, shop)
select n from t where shop = 1 and regexp_extract(cast(n as string), note, 0) = '' union all select n from t where shop = 2;

-- fires: a function that could fail, where one consumer already calls it on every row
with t as (select id, shop, repeat(note, qty) as r from sales)
select r from t union all select r from t where shop = 1;

-- keeps: a function that could fail would meet the rows of the other consumer
with t as (select id, shop, regexp_extract('abc', note, 0) as found from sales)
select found from t where shop = 1 union all select cast(id as string) from t where shop = 2;

-- keeps: each reference has its own draw
with t as (select id, rand() as r from sales) select count(*) from t a join t b on a.id = b.id where a.r < 2 and b.r < 2;

-- keeps: a struct with a field of untyped NULLs
with t as (select shop, named_struct('a', qty, 'b', null) as x from sales)
select a.shop, b.x from t a join t b on a.shop = b.shop;

-- keeps: the subqueries differ in a literal
select * from (select max(qty + 1) as m from sales) a join (select max(qty + 2) as n from sales) b on a.m < b.n;

-- keeps: the windows differ in DISTINCT
select * from (select id, count(qty) over (partition by shop) as m from sales) a
join (select id, count(distinct qty) over (partition by shop) as n from sales) b on a.id = b.id;

-- keeps: only the view may read its table on the user's behalf
select a.shop, b.revenue from shop_totals a join (select shop, sum(price) as revenue from sales group by shop) b on a.shop < b.shop;

-- keeps: Hive's decorrelation changes a copy that has a LIMIT
with t as (select id, item, qty from sales order by id limit 5)
select a.id from t a where not exists (select 1 from t b where b.item = a.item and b.qty > a.qty);

-- fires: one correlated subquery, written twice
with t as (select item, max(qty) as qty from sales group by item)
select a.id from sales a where exists (select 1 from t b where b.item = a.item and a.shop > 1) union all
select a.id from sales a where not exists (select 1 from t b where b.item = a.item and a.shop > 1);

-- keeps: Hive drops the subtotals beside a correlated subquery, and a table would bring them back
with t as (select shop, item, count(*) as n from sales group by rollup(shop, item))
select a.n from t a where not exists (select 1 from t b where b.n = a.n and b.item <> a.item);

-- keeps: Hive drops the grand total where filters contradict each other, and a table would bring it back
with t as (select shop, item, count(*) as n from sales where shop < 0 group by shop, item)
select b.item, count(*) from t a join t b on a.n = b.n where a.shop = 1 group by rollup(b.item);

-- fires: the merged filter compares one column with two others, of which one is NULL
with t as (select id, shop, qty from sales where price > 0)
select id from t where id > qty union all select id from t where id < shop;

-- keeps: Hive drops rows where a bound of NOT BETWEEN is NULL, and a table might bring them back
with t as (select id, shop, qty from sales where price > 0)
select id from t where id > qty or id < shop union all select id from t where qty = 1;

-- keeps: Hive might take a filtered key to be no NULL above its rollup
with c as (select shop, qty from sales where shop > 1)
select coalesce(shop, -1), sum(qty) from c group by rollup (shop) union all select 0, max(qty) from c;

-- fires: a filtered key that nothing looks at above its rollup
with c as (select shop, qty from sales where shop > 1)
select shop, sum(qty) from c group by rollup (shop) union all select 0, max(qty) from c;
