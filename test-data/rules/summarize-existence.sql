-- fires: EXISTS with a differing value
select id from sales a where exists (select 1 from sales b where b.item = a.item and b.qty <> a.qty);

-- fires: NOT EXISTS with a larger value
select id from sales a where not exists (select 1 from sales b where b.item = a.item and b.price > a.price);

-- fires: a self-join below DISTINCT, on both sides
select distinct a.item from sales a join sales b on a.item = b.item and a.shop <> b.shop;

-- keeps: the pairs are counted
select a.item, count(*) from sales a join sales b on a.item = b.item and a.shop <> b.shop group by a.item;

-- keeps: the values of both sides are read
select distinct a.shop, b.shop from sales a join sales b on a.item = b.item and a.shop <> b.shop;

-- keeps: two tests must hold of the same partner
select id from sales a where exists (select 1 from sales b where b.item = a.item and b.qty > a.qty and b.price < a.price);

-- keeps: doubles are not ordered as they compare
select id from sales a where exists (select 1 from sales b where b.item = a.item and b.weight <> a.weight);

-- keeps: the value is compared through a function
select id from sales a where exists (select 1 from sales b where b.item = a.item and abs(b.qty - a.qty) > 1);

-- fires: another column of the summarized side is read, with NULLs in it
select distinct b.note from sales a join sales b on a.item = b.item and a.qty < b.qty;

-- fires: no rows at all
select id from sales a where not exists (select 1 from no_rows b where b.item = a.item and b.qty <> a.qty);

-- fires: a summary that is joined to itself is read once, though another table joins one side
select i.item from items i where i.item in (
  select o.item from owners o, (select a.item from sales a, sales b where a.item = b.item and a.shop <> b.shop) p where p.item = o.item);
