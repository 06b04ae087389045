CREATE SEQUENCE orders START 101;
SELECT * FROM reserve('orders', 50);
> 101 | 150 | 50
SELECT current_value, initial_value FROM seqgate.sequences;
> 150 | 100
SELECT nextval('orders'), (reserve('orders', 2)).count, currval('orders'), lastval();
> 151 | 2 | 153 | 153
SELECT reserve('orders', 0);
> ERROR 22023: count (0) must be greater than zero
SELECT * FROM reserve('orders', NULL);
> NULL | NULL | NULL

-- A range is allocated atomically and never wraps around.
CREATE SEQUENCE tickets MAXVALUE 100 START 99 CYCLE;
SELECT * FROM reserve('tickets', 5);
> ERROR 2200H: reserve: reached maximum value of sequence "tickets" (100)
> DETAIL: Requested 5 values; 2 remain.
> HINT: Raise the bound with ALTER SEQUENCE tickets MAXVALUE.
SELECT nextval('tickets') FROM generate_series(1, 3);
> 99
> 100
> 1
CREATE SEQUENCE down INCREMENT -10 MINVALUE -30;
SELECT * FROM reserve('down', 3);
> -1 | -21 | 3
SELECT nextval('down');
> ERROR 2200H: nextval: reached minimum value of sequence "down" (-30)
> HINT: Lower the bound with ALTER SEQUENCE down MINVALUE.

-- A key returns the same result within one incarnation.
CREATE SEQUENCE invoices BLOCK SIZE 1;
SELECT nextval('invoices', 'a'), nextval('invoices', 'b'), nextval('invoices', 'a');
> 1 | 2 | 1
SELECT * FROM reserve('invoices', 5, 'c');
> 3 | 7 | 5
SELECT * FROM reserve('invoices', 6, 'c');
> ERROR 22023: key was used before with another count
> DETAIL: The original count was 5.
> HINT: Retry with the same count, or use a new key.
SELECT nextval('invoices', repeat('k', 256));
> ERROR 22023: key is too long
> DETAIL: A key has at most 255 bytes.
SELECT key, first_value, last_value FROM seqgate.receipts ORDER BY key;
> a | 1 | 1
> b | 2 | 2
> c | 3 | 7
SELECT setval('invoices', 100), nextval('invoices', 'a');
> 100 | 101
ALTER SYSTEM SET seqgate.max_keys = 1;
SELECT nextval('invoices', 'd');
> ERROR 53400: too many keys are stored
> DETAIL: The limit is 1, and keys are not evicted before their retention ends.
> HINT: Raise seqgate.max_keys or lower seqgate.key_retention with ALTER SYSTEM.
SELECT nextval('invoices', 'a');
> 101

-- advance_to never moves back.
SELECT advance_to('orders', 90000), nextval('orders'), advance_to('orders', 5), nextval('orders');
> 90000 | 90001 | 90001 | 90002
SELECT advance_to('tickets', 101);
> ERROR 22003: advance_to: value 101 is out of bounds for sequence "tickets" (1..100)

-- Values are prefetched only for calls that are certain to happen.
CREATE SEQUENCE s BLOCK SIZE 1;
SELECT nextval('s'), nextval('s') FROM generate_series(1, 2);
> 1 | 2
> 3 | 4
SELECT nextval('s') FROM generate_series(1, 100) LIMIT 2;
> 5
> 6
SELECT nextval('s'), 1 / (2 - g) FROM generate_series(1, 100) g;
> 7 | 1
> ERROR 22012: division by zero
SELECT nextval('s'), advance_to('s', 1) FROM generate_series(1, 2);
> 9 | 9
> 10 | 10
SELECT last_value FROM s;
> 10
