-- fires: a pivot, with NULL keys, duplicates and NULL in the tested column
select item, sum(case when shop = 1 then price end), sum(case when shop = 2 then price else 0 end),
  count(case when shop = 3 then note end), sum(if(shop is null, 1, 0)), max(case when shop > 1 then note end), count(*)
from sales group by item;

-- fires: tests of the side that an outer join pads
select avg(case when i.kind = 'tool' then s.qty end), count(case when i.kind is null then 1 end)
from sales s left join items i on s.item = i.item;

-- fires: no rows at all
select count(case when shop = 1 then 1 end), sum(case when shop = 2 then qty else 0 end) from no_rows;

-- keeps: an arm could fail on the rows that its test keeps from it
select sum(case when shop = 1 then length(regexp_extract('a', note, 0)) end) from sales;

-- keeps: floating-point values can be equal and yet fall into different groups
select sum(case when weight = 0.5 then qty end) from sales;

-- keeps: a DISTINCT call
select shop, count(distinct case when qty > 1 then item end), sum(case when qty > 2 then price end) from sales group by shop;
