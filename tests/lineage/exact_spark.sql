-- As exact.sql, for Spark alone.
SELECT `EMAIL`, amount AS `How much`, "email" AS text FROM orders
SELECT part, id FROM orders LATERAL VIEW explode(split(email, '@')) t AS part
SELECT n, letter FROM orders LATERAL VIEW OUTER posexplode(array(region)) t AS n, letter
SELECT explode(split(email, '@')) AS part, id FROM orders
SELECT explode(map(email, ssn)) AS (k, v), id FROM orders
SELECT to_json(struct(*)) a, hash(o.*) b, count(*) c FROM orders o GROUP BY ALL
SELECT s.e, named_struct('a', id) b, struct(email AS x).x c FROM (SELECT id, email, struct(email AS e) AS s FROM orders)
SELECT transform(array(1), x -> x + ssn) a, filter(array(id), (x, i) -> x > i) b, exists(array(ssn), x -> x < 50) c FROM orders
SELECT zip_with(array(id), array(1), (x, y) -> x + y) a, aggregate(array(ssn), 0, (sum, x) -> sum + x) b FROM orders
SELECT dateadd(day, ssn, DATE '2027-01-01') a, timestampdiff(MONTH, DATE '2027-01-01', DATE '2028-01-01') b FROM orders
SELECT get_json_object(details, '$.name') a, CAST(id AS STRING) b, array(email)[0] c FROM orders
SELECT /*+ BROADCAST(r) */ id, ssn FROM orders o LEFT ANTI JOIN regions r ON o.region = r.region CLUSTER BY id
SELECT id FROM range(3)
SELECT * FROM VALUES (1, 2) AS t(a, b)
SELECT address FROM leads JOIN orders ON address <=> email DISTRIBUTE BY score SORT BY score
FROM orders SELECT email, id
TABLE orders
SELECT CAST(window.start AS string) AS since, sum(amount) AS total FROM orders GROUP BY window(timestamp_seconds(id), '1 day')
SELECT CAST(window.end AS string) AS until FROM orders GROUP BY window(timestamp_seconds(ssn), '5 seconds')
SELECT CAST(session_window.start AS string) AS since, count(*) AS n FROM orders GROUP BY region, session_window(timestamp_seconds(id), '5 minutes')
