-- At what prices was each brand's part last shipped?
-- habit: the latest row is found by joining back to its MAX
with shipped as (
  select p.p_brand, l.l_partkey, l.l_shipdate, l.l_extendedprice, l.l_quantity
  from lineitem l, part p
  where p.p_partkey = l.l_partkey and p.p_size <= 10 and l.l_linestatus = 'F')
select s.p_brand, count(*) as last_lines, sum(s.l_extendedprice) as amount, sum(s.l_quantity) as units
from shipped s, (select l_partkey, max(l_shipdate) as last_day from shipped group by l_partkey) m
where m.l_partkey = s.l_partkey and m.last_day = s.l_shipdate
group by s.p_brand;
