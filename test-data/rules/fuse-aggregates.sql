-- fires: scalar subqueries, one of which matches no row
select (select count(*) from sales where qty > 2), (select avg(price) from sales where shop = 2),
  (select sum(price) from sales where qty % 10 = 9), (select count(*) from sales where qty % 10 = 9);

-- fires: one-row results over the same join
select * from (select count(*) as n from sales s, items i where s.item = i.item and i.kind = 'tool' and s.shop = 1) a,
  (select sum(qty) as q from sales s, items i where s.item = i.item and i.kind = 'food' and s.shop = 2) b;

-- fires: union branches, with groups that only one of them has
select 'few' as tag, shop, count(*) from sales where qty < 3 group by shop union all
select 'many', shop, sum(qty) from sales where qty > 1 group by shop having max(price) > 4 union all
select 'other', item, 0 from items;

-- fires: a self-join on all keys, which drops the NULL key
select a.shop, a.n, b.q from (select shop, count(*) as n from sales where qty < 4 group by shop) a
join (select shop, sum(qty) as q from sales where price > 1.6 group by shop) b on a.shop = b.shop;

-- fires: this period against the last
with t as (select day_no, item, sum(qty) as qty from daily group by day_no, item)
select a.item, a.day_no, a.qty - b.qty from t a join t b on a.item = b.item where a.day_no = 3 and b.day_no = 2;

-- fires: DISTINCT calls
select (select count(distinct item) from sales where shop = 1), (select count(distinct note) from sales where shop = 2);

-- fires: no rows at all
select count(*), sum(qty) from no_rows where shop = 1 union all select count(qty), max(qty) from no_rows where shop = 2;

-- keeps: the join leaves a key out, so it pairs different groups
select a.n, b.n from (select shop, item, count(*) as n from sales where qty < 4 group by shop, item) a
join (select shop, item, count(*) as n from sales where qty > 1 group by shop, item) b on a.shop = b.shop;

-- keeps: an outer join has rows for groups that one side lacks
select a.shop, b.n from (select shop, count(*) as n from sales where qty < 4 group by shop) a
left join (select shop, count(*) as n from sales where qty > 5 group by shop) b on a.shop = b.shop;

-- keeps: the branches have different keys
select shop, count(*) from sales group by shop union all select item, count(*) from sales group by item;

-- keeps: the joins differ
select * from (select count(*) as n from sales s join items i on s.item = i.item) a,
  (select count(*) as m from sales s join items i on s.shop = i.item) b;

-- keeps: an argument could fail on the other's rows
select (select max(regexp_extract('abc', note, 0)) from sales where shop = 1), (select count(*) from sales where shop = 2);

-- keeps: a filter is not deterministic
select (select count(*) from sales where rand() < 2), (select count(qty) from sales where rand() < 3);

-- keeps: a call is not known to skip NULLs
select (select percentile(qty, 0.5) from sales where shop = 1), (select percentile(qty, 0.5) from sales where shop = 2);

-- keeps: grouping sets make a row of no input
select shop, count(*) from sales where qty = 8 - id group by rollup (shop) union all select shop, count(*) from sales group by rollup (shop);

-- fires: readers of one branch of a union, joined on a key that a RELY constraint makes unique
with t as (
  select o.code, o.town, d.day_no, sum(d.qty) as qty, 'sold' as tag from daily d join owners o on d.item = o.item group by o.code, o.town, d.day_no
  union all select note, note, shop, sum(qty), 'other' from sales group by note, shop)
select a.town, a.qty - b.qty from t a, t b
where a.code = b.code and a.tag = 'sold' and b.tag = 'sold' and a.day_no = 2 and b.day_no = 1;

-- keeps: the joined column is declared unique, but not RELY
with t as (select o.code, o.town, d.day_no, sum(d.qty) as qty from daily d join owners o on d.item = o.item group by o.code, o.town, d.day_no)
select a.code, b.code, a.qty - b.qty from t a, t b where a.town = b.town and a.day_no = 2 and b.day_no = 1;

-- keeps: the unique key is fixed to a different value on each side, so the names differ too
with g as (select code, town, item, count(*) as n from owners group by code, town, item)
select a.item, b.item, a.n from g a join owners c on a.code = c.code, g b join owners d on b.code = d.code
where a.code = 'x' and b.code = 'y';

-- fires: a narrow decimal now meets the cast of an average, on which Hive's vectorizer would fail
select a.shop from (select shop, max(price) as most from sales group by shop) a
join (select shop, avg(price) as mean from sales where qty > 1 group by shop) b on a.shop = b.shop where a.most > b.mean;

-- fires: the merged filter compares one column with two others, of which one is NULL
select (select count(*) from sales where id > qty), (select count(*) from sales where id < shop);

-- fires: the merged filter compares two columns with one value, and one is NULL
select (select count(*) from sales where qty > 2), (select count(*) from sales where shop < 2);

-- fires: constants of sized types go round stack, here those of an input that Hive proves empty
with c as (select distinct note, price, qty from sales where shop = 1 and shop = 2)
select note, avg(price) from c where qty > 1 group by note union all select note, sum(price) from c group by note;

-- fires: a constant key of a sized type goes round stack
with c as (select distinct note, price, qty from sales where price = 1.50)
select note, price, count(*) from c where qty > 1 group by note, price union all select note, price, sum(qty) from c group by note, price;

-- keeps: Hive might put the constant in place of the grand total's NULL
with c as (select item, shop, sum(qty) q from sales where shop >= 1 group by item, shop)
select shop, item, sum(q) from (select * from c where shop <> 0 union select * from c where shop >= 2) u where shop = 1 group by rollup (shop, item);
