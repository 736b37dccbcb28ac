-- How many customers bought by rail in both years, and how many only in the first?
-- habit: audiences built with INTERSECT and EXCEPT
WITH buyers AS (
  SELECT o_custkey AS id, year(o_orderdate) AS yr, l_shipmode AS mode
  FROM orders JOIN lineitem ON l_orderkey = o_orderkey
), first_year AS (SELECT id FROM buyers WHERE yr = 1993 AND mode = 'RAIL'
), second_year AS (SELECT id FROM buyers WHERE yr = 1994 AND mode = 'RAIL')
SELECT 'both' AS audience, COUNT(*) AS size FROM (SELECT id FROM first_year INTERSECT SELECT id FROM second_year) x
UNION ALL
SELECT 'lapsed', COUNT(*) FROM (SELECT id FROM first_year EXCEPT SELECT id FROM second_year) y;
