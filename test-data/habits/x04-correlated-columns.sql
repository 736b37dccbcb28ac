-- What do the richest customers of one segment order?
-- habit: a correlated subquery for each column
select c.c_custkey, c.c_name,
       (select count(*) from orders o where o.o_custkey = c.c_custkey) as order_count,
       (select sum(o.o_totalprice) from orders o where o.o_custkey = c.c_custkey) as spent,
       (select max(o.o_orderdate) from orders o where o.o_custkey = c.c_custkey) as last_order,
       (select count(*) from orders o where o.o_custkey = c.c_custkey and o.o_orderstatus = 'O') as still_open
from customer c
where c.c_mktsegment = 'MACHINERY' and c.c_acctbal > 9900;
