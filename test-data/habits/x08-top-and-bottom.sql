-- Which parts earn the most and the least, and how far are they from the mean?
-- habit: one CTE sorted twice and averaged once
with margins as (
    select l_partkey as part, sum(l_extendedprice - ps_supplycost * l_quantity) as margin
    from lineitem join partsupp on ps_partkey = l_partkey and ps_suppkey = l_suppkey
    where l_shipdate >= '1997-01-01'
    group by l_partkey),
best as (select 'best' as side, part, margin from margins order by margin desc, part limit 10),
worst as (select 'worst' as side, part, margin from margins order by margin, part limit 10)
select e.side, e.part, e.margin, round(e.margin - (select avg(margin) from margins), 2) as from_mean
from (select * from best union all select * from worst) e;
