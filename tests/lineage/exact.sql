-- One query a line, for both engines. The columns that are traced as personal are just those whose values change.
SELECT * FROM orders
SELECT region, count(*) AS n, sum(amount) AS total FROM orders GROUP BY region ORDER BY total DESC; -- totals
SELECT region, count(email) a, count(DISTINCT email) b, approx_count_distinct(lower(email)) c FROM orders GROUP BY ALL
SELECT count(*), sum(amount), max(email), 1, NULL FROM orders
SELECT count(*) FILTER (WHERE email IS NOT NULL) a, count_if(ssn > 0) b, sum(amount) / count(DISTINCT email) c FROM orders
SELECT sum(amount) FILTER (WHERE email LIKE 'a%') a, sum(amount) FILTER (WHERE id > 1) b FROM orders
SELECT md5(email) a, length(email) b, substring(email FROM 1 FOR 2) c, trim(BOTH 'x' FROM email) d, ssn + 1 e, id FROM orders
SELECT CASE WHEN email LIKE 'a%' THEN 1 ELSE 0 END a, CASE ssn WHEN 11 THEN amount END b, if(ssn < 50, 1, 2) c, amount FROM orders
SELECT id * 10 + rank() OVER (ORDER BY email) a, rank() OVER (ORDER BY amount) b FROM orders
SELECT sum(amount) OVER (PARTITION BY ssn < 12) a, sum(amount) OVER w b FROM orders WINDOW w AS (ORDER BY email, id)
SELECT max_by(id, ssn) a, max_by(id, amount) b FROM orders
SELECT id, (SELECT max(email) FROM orders) a, (SELECT max(target) FROM regions) b FROM orders
SELECT (SELECT count(*) FROM leads WHERE address = o.email) n, EXISTS (SELECT * FROM regions r WHERE r.region = o.region) e FROM orders o
SELECT region FROM regions UNION ALL SELECT region FROM orders UNION ALL SELECT email FROM orders
(SELECT id, region FROM orders) UNION (SELECT ssn, region FROM orders) ORDER BY 1
SELECT address FROM leads INTERSECT SELECT email FROM orders
SELECT region FROM regions EXCEPT SELECT region FROM orders
SELECT region, email FROM (SELECT email, region FROM orders) t(region, email)
WITH t(a, b) AS (SELECT email, id FROM orders), u AS (SELECT b AS a, a AS b FROM t) SELECT * FROM u
WITH orders AS (SELECT email AS region FROM orders) SELECT region FROM orders
WITH regions AS (SELECT email AS region FROM orders) SELECT * FROM (WITH x AS (SELECT * FROM regions) SELECT * FROM x) y
SELECT email AS a, upper(a) AS b, amount AS c, c * 2 AS d FROM orders
SELECT email AS region, region AS kept FROM orders
SELECT address, score, amount FROM leads JOIN orders ON address = email
SELECT address, score FROM leads l, orders o WHERE lower(l.address) = lower(o.email) AND amount > score
SELECT address, score FROM leads WHERE address IN (SELECT email FROM orders)
SELECT address, score FROM leads WHERE EXISTS (SELECT 1 FROM orders WHERE email = address)
SELECT address FROM leads SEMI JOIN orders ON contains(email, address)
SELECT a FROM (SELECT address AS a, address AS b FROM leads) l JOIN orders ON b = email
SELECT b.address FROM leads a JOIN orders ON a.address = email JOIN leads b ON b.address = a.address
SELECT address, amount FROM (SELECT *, address = email AND amount > 0 AS same FROM leads, orders) WHERE same
WITH a AS (WITH orders AS (SELECT email AS region FROM orders) SELECT * FROM orders) SELECT * FROM a
SELECT n FROM range(100) t(n) JOIN orders ON n BETWEEN ssn AND ssn
SELECT twin FROM (VALUES (11, 'a'), (96, 'b')) v(n, twin) JOIN orders ON n = ssn
SELECT * FROM (SELECT address AS email, score FROM leads) l JOIN orders USING (email)
SELECT l.email FROM (SELECT address AS email FROM leads) l NATURAL JOIN orders
SELECT * FROM orders JOIN regions USING (region)
SELECT * FROM orders NATURAL FULL JOIN regions
SELECT region, r.target, o.* FROM (SELECT id, ssn, region AS area FROM orders) o LEFT JOIN regions r ON area = region
SELECT a, b FROM (SELECT * FROM orders JOIN regions USING (region)) t(a, b, c, d, e, f, g)
SELECT target, email FROM (orders JOIN regions USING (region))
SELECT amount, region FROM (SELECT *, row_number() OVER (PARTITION BY email ORDER BY amount) AS n FROM orders) WHERE n = 1
SELECT amount FROM orders o WHERE amount = (SELECT max(amount) FROM orders i WHERE i.email = o.email)
SELECT sum(amount) AS total FROM orders WHERE email IS NOT NULL GROUP BY email HAVING count(email) > 0 AND total > 0
SELECT o.region FROM orders o JOIN regions r ON o.region = r.region ORDER BY region
SELECT O.Email AS Who, Amount AS HowMuch FROM ORDERS o
SELECT region, sum(amount) t, grouping(region) g FROM orders GROUP BY ROLLUP (region)
SELECT x, y FROM orders, LATERAL (SELECT email AS x, id AS y) t
SELECT * FROM (VALUES (1, 'a'), (2, 'b'))
SELECT current_date AS d, extract(year FROM DATE '2027-01-01') y, CAST(ssn AS DECIMAL(10, 2)) s, INTERVAL 1 DAY i FROM orders
SELECT DISTINCT region FROM orders WHERE amount IS DISTINCT FROM 1 ORDER BY 1 LIMIT 5
