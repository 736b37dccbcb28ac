-- fires: past an inner join
select s.id, i.kind from sales s join items i on i.item = s.item where md5(s.note) > '5' and s.qty > 1;

-- fires: on the preserved side of an outer join
select s.id, i.kind from sales s left join items i on i.item = s.item where length(s.note) = 1;

-- keeps: on the side that an outer join pads
select s.id, i.kind from sales s left join items i on i.item = s.item and length(i.kind) = 4;

-- keeps: on the inner side of a semi join
select id from sales s where item in (select item from items where md5(kind) > '5');

-- keeps: it prunes partitions
select d.qty from daily d join items i on i.item = d.item where d.day_no % 2 = 1;

-- keeps: it prunes stripes
select s.id from sales s join items i on i.item = s.item where s.qty between 2 and 5;

-- keeps: it is not deterministic
select s.id from (select * from sales where rand() + qty > -1) s join items i on i.item = s.item;

-- keeps: it guards an expression that could fail
select s.found from (select item, regexp_extract('abc', note, 0) as found from sales where length(note) = 1) s join items i on i.item = s.item;

-- keeps: an assertion must see every row
select s.id from sales s join items i on i.item = s.item where assert_true(s.id > 0) is null;
