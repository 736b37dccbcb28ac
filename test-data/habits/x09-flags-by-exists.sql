-- How many urgent orders of one month had a return and a late line, but nothing by mail?
-- habit: one EXISTS for each condition, beside a summary of all orders
with basket as (
  select l_orderkey, count(*) as line_count, sum(l_quantity) as units from lineitem group by l_orderkey)
select o.o_orderstatus, count(*) as order_count, sum(b.line_count) as line_count, max(b.units) as most_units
from orders o join basket b on b.l_orderkey = o.o_orderkey
where o.o_orderpriority = '1-URGENT' and o.o_orderdate >= '1994-03-01' and o.o_orderdate < '1994-04-01'
  and exists (select 1 from lineitem l where l.l_orderkey = o.o_orderkey and l.l_returnflag = 'R')
  and exists (select 1 from lineitem l where l.l_orderkey = o.o_orderkey and l.l_receiptdate > l.l_commitdate)
  and not exists (select 1 from lineitem l where l.l_orderkey = o.o_orderkey and l.l_shipmode = 'MAIL')
group by o.o_orderstatus;
