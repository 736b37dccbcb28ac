-- fires: in a filter and twice in its projection
select md5(note), substr(md5(note), 1, 2) from sales where md5(note) > '5' and qty > 1;

-- keeps: it could fail on rows that the CASE keeps from it
select case when shop = 1 then regexp_extract('abc', note, 0) end, case when shop = 3 then regexp_extract('abc', note, 0) end from sales;

-- keeps: two draws stay two
select count(*) from (select rand() * qty as a, rand() * qty + 1 as b from sales) t where a + b > -1;

-- keeps: the test prunes partitions
select md5(cast(day_no as string)) from daily where md5(cast(day_no as string)) like 'c4%';
