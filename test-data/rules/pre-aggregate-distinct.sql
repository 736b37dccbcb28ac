-- fires: a distinct count beside other calls
select shop, count(distinct item), count(*), avg(price), min(note) from sales group by shop;

-- fires: the distinct argument is also the key
select shop, count(distinct shop), sum(distinct shop), sum(qty) from sales group by shop;

-- keeps: two different distinct arguments
select shop, count(distinct item), count(distinct note), sum(qty) from sales group by shop;

-- keeps: grouping sets
select shop, count(distinct item), sum(qty) from sales group by rollup (shop);

-- keeps: doubles have two zeros
select shop, count(distinct weight), sum(qty) from sales group by shop;
