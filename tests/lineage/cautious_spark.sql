-- As cautious_duckdb.sql, for Spark.
SELECT IDENTIFIER('email') AS x FROM orders
SELECT email FROM IDENTIFIER('orders')
SELECT explode(array(email)), id FROM orders
SELECT col FROM (SELECT explode(array(email)) FROM orders)
SELECT col FROM orders LATERAL VIEW explode(array(email)) t
SELECT c0 FROM (SELECT json_tuple(details, 'name') FROM orders)
SELECT stack(2, id, ssn) FROM orders
SELECT s.* FROM (SELECT struct(email, id) AS s FROM orders)
SELECT email FROM (SELECT CAST(email AS STRING) FROM orders)
SELECT * FROM orders PIVOT (max(email) FOR region IN ('north'))
SELECT v FROM orders UNPIVOT (v FOR k IN (email, region))
