-- Queries that may be untraced, or have more personal columns than the values show. None may be refused, or leak.
SELECT COLUMNS('e.*') FROM orders
SELECT id, max(COLUMNS(['email', 'amount'])) FROM orders GROUP BY id
SELECT COLUMNS(c -> c LIKE '%s%') FROM orders
SELECT COLUMNS('(email)') AS "x_\1", count(*) FROM orders GROUP BY ALL
SELECT * LIKE 'e%' FROM orders
SELECT * ILIKE 'E%' FROM orders
SELECT * SIMILAR TO 'e.*' FROM orders
SELECT b FROM (SELECT COLUMNS('id|email'), region FROM orders) t(a, b)
SELECT #2 AS x FROM (SELECT COLUMNS('id|email'), region FROM orders)
SELECT email FROM (SELECT COLUMNS('id|email'), region AS email FROM orders)
SELECT 1 AS a, 'x' AS b UNION ALL SELECT COLUMNS('id|email') FROM orders
SELECT 'x' AS email UNION ALL BY NAME SELECT COLUMNS('id|email') FROM orders
SELECT address FROM leads, (SELECT COLUMNS('email') FROM orders) WHERE address = email
SELECT l.email FROM (SELECT address AS email FROM leads) l NATURAL JOIN (SELECT COLUMNS('email') FROM orders)
SELECT * FROM (SELECT address AS email, score FROM leads) JOIN (SELECT COLUMNS('email') FROM orders) USING (email)
SELECT * EXCLUDE (o.region) FROM orders o JOIN regions r USING (region)
SELECT * REPLACE (email AS region) FROM orders, regions
PIVOT orders ON region IN ('north', 'south') USING max(email) GROUP BY id
PIVOT orders ON region USING sum(amount)
WITH t AS (FROM orders) PIVOT t ON region IN ('north') USING sum(amount)
SELECT north FROM orders PIVOT (max(email) FOR region IN ('north', 'south') GROUP BY id)
SELECT p.north FROM (SELECT region, email FROM orders) PIVOT (max(email) FOR region IN ('north')) p
SELECT target FROM regions JOIN orders USING (region) PIVOT (max(ssn) FOR amount IN (10))
UNPIVOT orders ON email, region INTO NAME k VALUE v
SELECT region FROM (SELECT id, email FROM orders) UNPIVOT (region FOR k IN (email))
SUMMARIZE orders
DESCRIBE orders
SELECT min FROM (SUMMARIZE orders)
SELECT min FROM (SUMMARIZE SELECT email FROM orders)
FROM query('SELECT email AS region FROM orders')
SELECT region FROM query_table('orders') t(a, region)
SELECT (SELECT email FROM query_table(orders) LIMIT 1) AS x FROM regions
SELECT bin FROM histogram(orders, email)
SELECT unnest({'a': email, 'b': id}) FROM orders
SELECT unnest(s) AS x FROM (SELECT {'a': email} AS s FROM orders)
SELECT unnest([{'a': email}], recursive := true) FROM orders
SELECT b FROM (SELECT unnest({'p': 1, 'q': email}), region FROM orders) t(a, b)
SELECT s.* FROM (SELECT {'a': email, 'b': id} AS s FROM orders)
SELECT unnest(o) FROM orders o
SELECT o['email'] a, (o).ssn b FROM orders o
SELECT value FROM orders, json_each(details)
SELECT j.value FROM orders, LATERAL json_tree(details) j
SELECT count(*) OVER (ORDER BY email) + id * 10 AS place FROM orders
SELECT address FROM leads, orders ORDER BY address = email DESC, id LIMIT 1
SELECT address FROM leads, orders WHERE length(replace(email, address, '')) = 0
SELECT n FROM (SELECT row_number() OVER () AS n FROM range(100)) JOIN orders ON n = ssn
SELECT count(*) AS n, email FROM orders GROUP BY 2 ORDER BY #1
SELECT list_transform([{'email': 'x'}], o -> o.email) a FROM orders o
SELECT email FROM (orders JOIN regions USING (region)) j(email, other)
SELECT id FROM orders WHERE COLUMNS(*) IS NOT NULL
SELECT max(email) FROM orders UNION ALL BY NAME SELECT min(id), 1 AS one FROM orders
SELECT DISTINCT ON (id) id, x FROM range(100) r(x), orders ORDER BY id, abs(x - ssn)
SELECT id, x FROM range(100) r(x), orders QUALIFY row_number() OVER (PARTITION BY id ORDER BY abs(x - ssn)) = 1
SELECT x FROM range(100) r(x), orders ORDER BY abs(x - ssn), x LIMIT 1
SELECT r.x FROM range(100) r(x), orders GROUP BY x HAVING count(nullif(ssn, x)) < 4
SELECT x FROM range(1000) r(x) LIMIT 1 OFFSET (SELECT max(ssn) FROM orders)
