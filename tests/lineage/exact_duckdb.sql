-- As exact.sql, for DuckDB alone.
FROM orders
FROM orders SELECT region, ssn,
TABLE orders
VALUES (1, 2), (3, 4)
SELECT * EXCLUDE (email, ssn) FROM orders
SELECT * EXCLUDE email FROM orders
SELECT * REPLACE (email AS region, 'x' AS email) FROM orders
SELECT * RENAME (email AS area, amount AS price) FROM orders
SELECT o.* EXCLUDE (details) REPLACE (ssn + 1 AS id), target FROM orders o JOIN regions r ON r.region = o.region
SELECT * EXCLUDE (r.region) FROM orders o JOIN regions r ON r.region = o.region
SELECT COLUMNS(*) FROM orders
SELECT COLUMNS(* EXCLUDE (email)) FROM orders
SELECT o, r FROM orders o, regions r
SELECT orders FROM orders
SELECT to_json(o) a, o::VARCHAR b, count(o) c FROM orders o GROUP BY ALL
SELECT struct_pack(*COLUMNS(*)) a, concat(*COLUMNS('e.*')) b, concat(UNPACK(COLUMNS(*))) c FROM orders
SELECT #2, #3 AS a, #5 + 1 AS b FROM orders
SELECT #4 AS a, #5 AS b FROM regions, orders
SELECT #4 AS a, #3 AS b FROM regions JOIN orders USING (region)
SELECT region, a FROM orders t(a, region, b, c)
SELECT region_1, region FROM (SELECT region, email AS region FROM orders)
SELECT email.lower() a, o.email.lower().upper() b, region.upper() c, (ssn + 1).abs() d FROM orders o
SELECT details -> '$.name' a, lower(details ->> 'name') b, concat(details -> 'name') c, json_extract(details, '$.name') d FROM orders
SELECT s.e, s['e'] b, (s).e c, t.s.e d FROM (SELECT {'e': email} AS s FROM orders) t
SELECT struct_pack(email := region) a, {email: amount} b, MAP {email: 1} c, row(ssn) d FROM orders
SELECT list(email ORDER BY id)[1] a, list(region ORDER BY email, id) b, string_agg(region, ',' ORDER BY id) c FROM orders
SELECT list(email)[1] a, array[max(ssn)][1] b, map([1], [max(email)])[1] c FROM orders
SELECT histogram(email) a, bit_count(max(ssn)) b, list_count(range(max(ssn))) c, mode(email) d FROM orders
SELECT list_transform([1], x -> x + ssn) a, list_transform([id], lambda x: x + 1) b, [email].list_apply(x -> x) c FROM orders
SELECT list_transform([1, 2], o -> o + 1) a, list_reduce([1, 2], (x, y) -> x + y + id) b FROM orders o
SELECT [x + ssn FOR x IN [1]] a, [x FOR x IN [id] IF x > 0] b, [x FOR x IN [ssn]] c FROM orders
SELECT 'abcdefghijklmnopqrstuvwxyz'[1:ssn] a, 'abcdefghijklmnopqrstuvwxyz'[id:ssn] b, region[:id] c FROM orders
SELECT DATE '2027-01-01' + INTERVAL (ssn) DAY a, date_trunc('month', DATE '2027-01-01' + id) b FROM orders
SELECT unnest(string_split(email, '@')) AS part, id FROM orders
SELECT unnest([1, 2]) AS n, region FROM orders
SELECT part, id FROM orders, unnest(string_split(email, '@')) t(part)
SELECT t.unnest FROM orders, unnest([email]) t
SELECT part FROM orders CROSS JOIN LATERAL unnest([region]) WITH ORDINALITY t(part, n)
SELECT * FROM orders, generate_series(ssn, ssn)
SELECT range.range, x FROM range(2), range(3) x
FROM unnest([1, 2]) WITH ORDINALITY
SELECT (SELECT email) a, (SELECT 1 WHERE ssn < 50) b, EXISTS (SELECT 1 WHERE ssn < 50) c, (SELECT o) d FROM orders o
SELECT (SELECT struct_pack(*COLUMNS(*)) FROM (SELECT o.email)) a, ARRAY(SELECT email FROM orders ORDER BY id) b FROM orders o
SELECT id, region FROM orders UNION ALL BY NAME SELECT email AS region, 1 AS extra FROM orders
WITH RECURSIVE t(a, b, c, n) AS (SELECT email, 'x', 'x', 0 FROM orders UNION ALL SELECT 'y', a, b, n + 1 FROM t WHERE n < 3) FROM t
WITH RECURSIVE r AS (SELECT region FROM regions UNION SELECT region FROM orders), t AS MATERIALIZED (FROM r) FROM t
WITH RECURSIVE t(n, m) USING KEY (n) AS (SELECT 1, 1 UNION SELECT n + 1, m FROM t WHERE n < 3) FROM t
SELECT amount, region FROM orders QUALIFY row_number() OVER (PARTITION BY email ORDER BY amount) = 1
SELECT amount, rank() OVER (ORDER BY amount) AS place FROM orders QUALIFY place < 3
SELECT sum(amount) OVER (w ORDER BY id) a FROM orders WINDOW w AS (PARTITION BY ssn < 12)
SELECT DISTINCT ON (region) region, amount FROM orders ORDER BY ALL
SELECT amount * 2 AS twice FROM orders WHERE twice > 20
SELECT "EMAIL", "Amount" AS "How much", who: email FROM "Orders"
SELECT main.orders.email, orders.id FROM memory.main.orders
SELECT unnamed_subquery.email FROM (FROM orders)
SELECT "max(email)" AS a FROM (SELECT max(email) FROM orders)
SELECT target, email FROM regions POSITIONAL JOIN orders
SELECT target, ssn FROM orders ASOF JOIN regions ON amount <= target
SELECT j.email, j.target FROM (orders o JOIN regions r ON o.region = r.region) j
SELECT list[1] a, t.list[1] b, array(SELECT email FROM orders ORDER BY id)[1] c FROM (SELECT [ssn] AS list FROM orders) t
SELECT address, id FROM leads, orders WHERE (address, 1) = (email, id)
FROM (SELECT email AS a, region FROM orders) x JOIN regions USING (region) SELECT a, target
SELECT x.a, target FROM ((SELECT email AS a, region FROM orders) x JOIN regions USING (region))
SELECT * FROM ((SELECT email FROM orders))
SELECT address FROM leads WHERE address = ANY (SELECT email FROM orders)
SELECT address FROM leads, orders WHERE CASE address WHEN email THEN true END
SELECT id FROM orders USING SAMPLE 100% (bernoulli)
SELECT first(email ORDER BY id) a, any_value(region ORDER BY id) b, quantile_cont(ssn, 0.5) c, arg_max(id, amount, 2) d FROM orders
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY ssn) a, json_object('k', max(email)) b, ceil(max(amount)) c FROM orders
SELECT lag(email IGNORE NULLS) OVER (ORDER BY id) a, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) b FROM orders
SELECT email::VARCHAR(10) a, TRY_CAST(amount AS DECIMAL(5, 1)) b, {'x': id}::STRUCT(x DECIMAL(5, 1)) c, left(region, 1) d FROM orders
SELECT region COLLATE nocase a, position('@' IN email) b, TIMESTAMP '2027-01-01' AT TIME ZONE 'UTC' IS NULL c FROM orders
SELECT email AS e, alias.e AS f FROM orders
SELECT region COLLATE nocase.noaccent AS r, email COLLATE nocase AS e FROM orders
SELECT id, region FROM orders ORDER BY email, region FETCH FIRST 9 ROWS ONLY
SELECT id FROM orders ORDER BY id LIMIT 50%
