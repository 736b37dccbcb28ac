-- fires: a repeated key on the other side multiplies the partial results
select i.kind, count(*), avg(s.price), min(s.note) from sales s join items i on i.item = s.item group by i.kind;

-- fires: the preserved side of an outer join
select i.kind, sum(s.qty) from sales s left join items i on i.item = s.item group by i.kind;

-- fires: no rows still count 0
select count(*), sum(s.qty) from no_rows s join items i on i.item = s.item;

-- keeps: the side that an outer join pads
select i.kind, sum(coalesce(s.qty, 100)) from items i left join sales s on i.item = s.item group by i.kind;

-- keeps: the calls read both sides
select sum(s.qty * i.item) from sales s join items i on i.item = s.item;

-- keeps: an argument could fail on rows that the join removes
select max(regexp_extract(s.note, s.note, i.item - i.item)) from sales s join items i on i.item = s.item and i.kind = 'tool';

-- keeps: without a join key, an empty input would give a row
select i.kind, sum(s.qty) from no_rows s cross join items i group by i.kind;

-- keeps: a distinct count
select i.kind, count(distinct s.shop), sum(s.qty) from sales s join items i on i.item = s.item group by rollup (i.kind);

-- fires: both inputs, where the join's key is grouped by and a row of the other input repeats
select i.item, length(i.kind), s.shop, count(*), sum(s.price), avg(s.qty), min(s.note)
from sales s join items i on i.item = s.item group by i.item, length(i.kind), s.shop;

-- fires: both inputs, one of them empty
select i.item, i.kind, count(*), sum(e.price) from no_rows e join items i on i.item = e.item group by i.item, i.kind;
