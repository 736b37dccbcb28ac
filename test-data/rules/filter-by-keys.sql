-- fires: below an aggregate, and a repeated key in the source adds no rows
select i.kind, t.n from items i join (select item, count(*) n from sales group by item) t on t.item = i.item where i.kind like 'f%';

-- fires: the side that an outer join pads
select i.item, s.id from items i left join sales s on s.item = i.item where i.kind = 'tool';

-- fires: the rows that an anti join looks for
select i.item from items i where i.kind = 'tool' and not exists (select 1 from sales s where s.item = i.item);

-- fires: whole partitions of a window
select i.kind, r.id from items i
join (select id, item, rank() over (partition by item order by id) n from sales) r on r.item = i.item
where i.kind = 'tool' and r.n + i.item = 2;

-- fires: above a window that looks across keys
select i.kind, r.n from items i
join (select item, rank() over (partition by shop order by id desc) n from sales) r on r.item = i.item
where i.kind = 'tool';

-- fires: above a limit
select i.kind, l.id from items i join (select id, item from sales order by id desc limit 7) l on l.item = i.item where i.kind = 'tool';

-- fires: above grouping sets, whose totals need all rows
select i.kind, t.n from items i join (select item, count(*) n from sales group by cube (item, shop)) t on t.item = i.item where i.kind = 'tool';

-- fires: each branch of a union
select i.kind, u.qty from items i
join (select item, qty from sales union all select item, qty from daily) u on u.item = i.item where i.kind = 'tool';

-- keeps: the side that an outer join preserves
select s.id, i.kind from sales s left join items i on i.item = s.item and i.kind = 'tool';

-- keeps: a full join drops nothing
select s.id, i.kind from sales s full join (select * from items where kind = 'tool') i on i.item = s.item;

-- keeps: NULL keys match each other
select s.id, i.kind from sales s join items i on i.item <=> s.item where i.kind = 'lost';

-- keeps: the keys would be drawn again
select count(*) from sales s join (select item from items where rand() < 2) i on i.item = s.item;

-- keeps: floating-point keys
select s.id from sales s join (select cast(cost as double) c from items where kind = 'tool') i on i.c = s.weight;

-- fires: on a temporary table that stores only some of its columns
/* MATERIALIZE(c) */ with c as (select s.id, s.item, s.note, i.kind from sales s join items i on i.item = s.item)
select a.id, b.top from c a join (select item, max(id) over (partition by item) top from c) b on a.item = b.item where a.id > 5;

-- fires: keys from one partition
select d.qty, t.n from daily d join (select item, count(*) n from sales group by item) t on t.item = d.item where d.day_no = 3;

-- keeps: keys that are partitions, which the other side may prune
select d.qty, t.n from daily d join (select shop, count(*) n from sales group by shop) t on t.shop = d.day_no where d.qty > 6;

-- fires: no keys at all
select e.id, t.n from no_rows e join (select item, count(*) n from sales group by item) t on t.item = e.item where e.qty > 0;

-- fires: no rows to filter
select i.kind, t.n from items i left join (select item, count(*) n from no_rows group by item) t on t.item = i.item where i.kind = 'tool';
