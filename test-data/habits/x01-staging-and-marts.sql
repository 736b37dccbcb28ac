-- What did 1995 and 1996 bring by ship mode, by order priority and by month?
-- habit: layered models, whose wide staging CTE is cut three ways
with stg_orders as (
    select o_orderkey as order_id, o_custkey as customer_id, o_orderdate as ordered_on, o_orderpriority as priority
    from orders
),
stg_lines as (
    select l_orderkey as order_id, l_shipmode as ship_mode, l_quantity as quantity,
           l_extendedprice * (1 - l_discount) as net_amount
    from lineitem
),
fct_sales as (
    select o.*, l.ship_mode, l.quantity, l.net_amount
    from stg_orders o
    inner join stg_lines l using (order_id)
    where o.ordered_on >= date '1995-01-01' and o.ordered_on < date '1997-01-01'
)
select 'mode' as cut, ship_mode as label, count(*) as line_count, sum(quantity) as units, max(net_amount) as largest
from fct_sales group by ship_mode
union all
select 'priority', priority, count(*), sum(quantity), max(net_amount)
from fct_sales group by priority
union all
select 'month', lpad(cast(month(ordered_on) as string), 2, '0'), count(*), sum(quantity), max(net_amount)
from fct_sales group by month(ordered_on);
