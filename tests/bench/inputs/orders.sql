CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, cents INTEGER);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO customers SELECT i, printf('customer-%x', i * 7919), 'region-' || (i % 37) FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150000)
INSERT INTO orders
SELECT i, i * 104729 % 20000 + 1, printf('item-%05d', i * 31 % 5003), i * 37 % 9973 FROM n;
CREATE INDEX by_item ON orders(item);
SELECT region, count(*), sum(cents), count(DISTINCT upper(item))
FROM orders JOIN customers ON customers.id = customer GROUP BY region;
UPDATE orders SET item = replace(item, 'item', 'article') WHERE cents % 3 = 0;
SELECT item, length(group_concat(customer)) AS size FROM orders
GROUP BY item ORDER BY size DESC, item LIMIT 20;
