-- Small tables for the tests, with NULL keys, duplicates and rows that match nothing.
create database shop;
use shop;
create table sales (id int, shop int, item int, qty int, price decimal(7,2), note string, weight double) stored as orc;
insert into sales values
  (1, 1, 1, 2, 1.50, 'a', 0.5), (2, 1, 1, 2, 1.50, 'a', 0.5), (3, 1, 2, 5, 20.00, 'b', 1.0),
  (4, 2, 1, 1, 1.75, 'ab', null), (5, 2, 2, null, null, null, 2.0), (6, 2, 3, 7, 0.01, '([', 0.25),
  (7, 3, 3, 4, 99999.99, 'b', 4.0), (8, null, 2, 3, 5.00, '', 0.5), (9, 1, null, 1, 2.00, 'c', 1.0),
  (10, 2, 9, 6, 3.00, 'a', 8.0);
create table items (item int, kind string, cost decimal(30,12)) stored as orc;
insert into items values (1, 'tool', 1), (2, 'food', 2.5), (2, 'feed', 0.000000000001), (3, null, null), (4, 'tool', 4), (null, 'lost', 5);
create table daily (item int, qty int) partitioned by (day_no int) stored as orc;
insert into daily values (1, 5, 1), (2, 6, 1), (1, 7, 2), (2, 1, 2), (1, 9, 3);
create table owners (item int, code string unique disable rely, town string unique disable norely) stored as orc;
insert into owners values (1, 'x', 'Ely'), (2, 'y', 'Ely'), (2, null, 'Rye'), (1, null, 'Rye');
create table no_rows like sales;
create view shop_totals as select shop, sum(price) as revenue from sales group by shop;

set hive.stats.autogather=false;
create table unanalyzed as select * from sales;
set hive.stats.autogather=true;

-- Empty tables whose statistics say that they are large, for tests of the cost model.
create table big_orders (id bigint, buyer int, month int, amount bigint, tax int) stored as orc;
alter table big_orders update statistics for column id set ('numDVs'='50000000', 'numNulls'='0', 'lowValue'='1', 'highValue'='50000000');
alter table big_orders update statistics for column buyer set ('numDVs'='100000', 'numNulls'='0', 'lowValue'='1', 'highValue'='100000');
alter table big_orders update statistics for column month set ('numDVs'='120', 'numNulls'='0', 'lowValue'='1', 'highValue'='120');
alter table big_orders update statistics for column amount set ('numDVs'='10000', 'numNulls'='0', 'lowValue'='0', 'highValue'='10000');
alter table big_orders update statistics for column tax set ('numDVs'='20', 'numNulls'='0', 'lowValue'='0', 'highValue'='19');
alter table big_orders update statistics set ('numRows'='50000000', 'rawDataSize'='1400000000');
create table big_refunds (id bigint, amount bigint) stored as orc;
alter table big_refunds update statistics for column id set ('numDVs'='5000000', 'numNulls'='0', 'lowValue'='1', 'highValue'='50000000');
alter table big_refunds update statistics for column amount set ('numDVs'='10000', 'numNulls'='0', 'lowValue'='0', 'highValue'='10000');
alter table big_refunds update statistics set ('numRows'='5000000', 'rawDataSize'='80000000');
create table big_buyers (buyer int, town int) stored as orc;
alter table big_buyers update statistics for column buyer set ('numDVs'='100000', 'numNulls'='0', 'lowValue'='1', 'highValue'='100000');
alter table big_buyers update statistics for column town set ('numDVs'='500', 'numNulls'='0', 'lowValue'='1', 'highValue'='500');
alter table big_buyers update statistics set ('numRows'='100000', 'rawDataSize'='800000');
