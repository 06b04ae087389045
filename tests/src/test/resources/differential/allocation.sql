CREATE SEQUENCE s;
SELECT * FROM reserve('s', 50);
SELECT reserve('s', 2);
SELECT last_value - first_value AS span FROM reserve('s', 10) AS r;
SELECT * FROM reserve('s', NULL);
CREATE SEQUENCE down INCREMENT -7;
SELECT * FROM reserve('down', 3);
SELECT nextval('down');

-- Only a call that is evaluated allocates a value.
SELECT nextval('s') FROM generate_series(1, 1000) LIMIT 2;
SELECT nextval('s') FROM generate_series(1, 10) AS g WHERE g % 5 = 0;
SELECT nextval('s') FROM generate_series(1, 5) OFFSET 3;
SELECT nextval('s') WHERE false;
SELECT CASE WHEN g = 2 THEN nextval('s') END FROM generate_series(1, 3) g;
SELECT coalesce(1, nextval('s'));
SELECT nextval('s'), 1 / (3 - g) FROM generate_series(1, 10) g;
SELECT nextval('s');
SELECT g, nextval('s'), currval('s') FROM generate_series(1, 3) g ORDER BY g DESC;
SELECT array_agg(nextval('s')), count(*) FROM generate_series(1, 3);
SELECT min(v), max(v) FROM (SELECT nextval('s') AS v FROM generate_series(1, 3000)) AS allocated;
SELECT nextval(n) FROM unnest(ARRAY['s', 'down', 's']) n;
WITH one AS (SELECT nextval('s') AS v) SELECT a.v, b.v FROM one a, one b;
VALUES (nextval('s')), (nextval('s'));

-- Document numbers.
SELECT 'INV-' || to_char(now(), 'YYYY') || '-' || lpad(next_nonce('inv')::text, 6, '0');
SELECT next_nonce('inv')::int AS n, to_char(nextval('s'), 'FM000000');
SELECT format('%s/%s', 'A', nextval('s')), concat('B', nextval('s'));
SELECT setval('s', 40000);
SELECT nextval('s')::smallint;
SELECT setval('s', 1.5);
SELECT nextval();
SELECT nextval($1);
