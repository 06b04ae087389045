-- Run by psql on a new store of commit 697a96d, to write the fixtures in this directory.
ALTER SYSTEM SET seqgate.key_retention = '3650d';
ALTER SYSTEM SET seqgate.block_size = 500;
CREATE ROLE readers;
CREATE ROLE clerk CONNECTION LIMIT 7 VALID UNTIL '2100-01-01' IN ROLE readers;
ALTER ROLE clerk SET search_path = shop;
CREATE SCHEMA shop AUTHORIZATION clerk;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON SEQUENCES TO readers;

CREATE SEQUENCE orders BLOCK SIZE 100;
CREATE SEQUENCE invoices BLOCK SIZE 1;
CREATE SEQUENCE shop."Tickets é" AS smallint START -20 INCREMENT -3 MINVALUE -900 MAXVALUE -5 CYCLE;
CREATE SEQUENCE unordered NO ORDER BLOCK SIZE 50;
CREATE SEQUENCE dropped;
COMMENT ON SEQUENCE invoices IS 'no gaps';
GRANT USAGE ON SEQUENCE invoices TO clerk WITH GRANT OPTION;
DROP SEQUENCE dropped;

SELECT setval('shop."Tickets é"', -50);
SELECT nextval('orders') FROM generate_series(1, 7);
SELECT nextval('unordered') FROM generate_series(1, 3);
SELECT nextval('invoices', 'order-1');
SELECT * FROM reserve('invoices', 4, 'order-2');
SELECT next_nonce('receipts');
BEGIN;
SELECT next_nonce('receipts');
COMMIT;
