-- Allocations are not rolled back; definitions and counters are.
CREATE SEQUENCE s;
BEGIN;
SELECT nextval('s'), next_nonce('n');
ROLLBACK;
SELECT nextval('s'), next_nonce('n');

-- Allocations after a change of options are rolled back with it. After a rename they are not.
BEGIN;
ALTER SEQUENCE s INCREMENT 100;
SELECT nextval('s');
ROLLBACK;
SELECT currval('s'), nextval('s');
BEGIN;
ALTER SEQUENCE s RENAME TO t;
SELECT nextval('t'), lastval();
ROLLBACK;
SELECT nextval('s');

-- Savepoints nest, and a name refers to the newest savepoint with that name.
BEGIN;
SELECT next_nonce('n');
SAVEPOINT a;
SELECT next_nonce('n'), next_nonce('new');
SAVEPOINT a;
DROP SEQUENCE s;
CREATE SEQUENCE s START 500;
SELECT nextval('s');
ROLLBACK TO a;
SELECT nextval('s'), next_nonce('n');
RELEASE a;
ROLLBACK TO SAVEPOINT a;
SELECT next_nonce('n');
COMMIT;
SELECT * FROM next_nonce ORDER BY seq;

-- A failed transaction rejects further statements, and its COMMIT rolls back.
BEGIN;
SELECT next_nonce('n');
SELECT 1 / 0;
SELECT nextval('s');
SELEKT 1;
RELEASE a;
COMMIT;
SELECT next_nonce('n');
SELECT next_nonce('n') / 0;
SELECT next_nonce('n') FROM generate_series(1, 3);
SELECT next_nonce(NULL);

-- Transaction control statements in the wrong transaction state.
COMMIT;
ROLLBACK;
SAVEPOINT a;
RELEASE a;
ROLLBACK TO a;
BEGIN;
BEGIN;
ROLLBACK TO nowhere;
ABORT;
START TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ WRITE;
SHOW transaction_isolation;
DISCARD ALL;
END;

-- Several statements in one query are one transaction.
CREATE SEQUENCE u; SELECT nextval('u'), nextval('s'); SELECT 1 / 0;
SELECT to_regclass('u'), nextval('s');
CREATE SEQUENCE u; COMMIT; SELECT 1 / 0;
SELECT to_regclass('u');
SELECT nextval('s'); SELEKT;
SELECT nextval('s');

BEGIN READ ONLY;
SELECT currval('s'), lastval();
SELECT next_nonce('n');
ROLLBACK;
BEGIN READ ONLY;
DROP SEQUENCE s;
ROLLBACK;
DISCARD ALL;
SELECT lastval();
