-- Which customers were won, kept or lost from 1996 to 1997?
-- habit: the same subquery pasted twice with other dates, under a full outer join
select case when t1.k is null then 'won' when t2.k is null then 'lost' else 'kept' end as movement,
       count(1) as customers, sum(nvl(t1.amt, 0)) as amt_1996, sum(nvl(t2.amt, 0)) as amt_1997
from (select o_custkey k, sum(l_extendedprice) amt
      from orders join lineitem on o_orderkey = l_orderkey
      where o_orderdate between '1996-01-01' and '1996-12-31' group by o_custkey) t1
full outer join
     (select o_custkey k, sum(l_extendedprice) amt
      from orders join lineitem on o_orderkey = l_orderkey
      where o_orderdate between '1997-01-01' and '1997-12-31' group by o_custkey) t2
  on t1.k = t2.k
group by case when t1.k is null then 'won' when t2.k is null then 'lost' else 'kept' end;
