-- What are orders worth by segment and year, with subtotals and a grand total?
-- habit: subtotals written by hand, as a UNION of ever coarser groups
select c_mktsegment as segment, cast(year(o_orderdate) as string) as yr,
       count(*) as line_count, avg(l_extendedprice) as mean_price, count(distinct l_suppkey) as suppliers
from customer, orders, lineitem
where c_custkey = o_custkey and o_orderkey = l_orderkey and o_orderstatus <> 'P' and l_quantity > 40
group by c_mktsegment, cast(year(o_orderdate) as string)
union
select c_mktsegment, 'all', count(*), avg(l_extendedprice), count(distinct l_suppkey)
from customer, orders, lineitem
where c_custkey = o_custkey and o_orderkey = l_orderkey and o_orderstatus <> 'P' and l_quantity > 40
group by c_mktsegment
union
select 'all', 'all', count(*), avg(l_extendedprice), count(distinct l_suppkey)
from customer, orders, lineitem
where c_custkey = o_custkey and o_orderkey = l_orderkey and o_orderstatus <> 'P' and l_quantity > 40;
