SELECT next_nonce('Any Text'), next_nonce('Any Text'), next_nonce('other');
> 1 | 2 | 1
BEGIN;
SELECT next_nonce('other');
> 2
SAVEPOINT a;
SELECT next_nonce('other'), next_nonce('brief');
> 3 | 1
ROLLBACK TO a;
SELECT next_nonce('other');
> 3
ROLLBACK;
SELECT next_nonce('other'), 1 / (random() * 0)::int;
> ERROR 22012: division by zero
SELECT next_nonce('other')::int2 * 32767::int2;
> ERROR 22003: smallint out of range
PREPARE divide(int8) AS SELECT $1 / 0;
EXECUTE divide(next_nonce('other'));
> ERROR 22012: division by zero
SELECT * FROM next_nonce ORDER BY seq;
> Any Text | 2
> other | 1
SELECT 'INV-' || lpad(next_nonce('other')::text, 6, '0');
> INV-000002
SELECT next_nonce('');
> ERROR 42602: a name cannot be empty
SELECT next_nonce(repeat('n', 256));
> ERROR 42622: name is too long
> DETAIL: A name has at most 255 bytes.
BEGIN READ ONLY;
SELECT next_nonce('other');
> ERROR 25006: cannot execute next_nonce() in a read-only transaction
ROLLBACK;

-- A counter is a sequence of block size 1 that only next_nonce allocates from.
SELECT setval('nonce.other', 98);
> 98
ALTER SEQUENCE nonce.other MAXVALUE 99;
SELECT next_nonce('other');
> 99
SELECT next_nonce('other');
> ERROR 2200H: next_nonce: reached maximum value of sequence "other" (99)
> HINT: Raise the bound with ALTER SEQUENCE nonce.other MAXVALUE.
SELECT nextval('nonce.other');
> ERROR 42809: nextval: "other" is a counter
> HINT: Use next_nonce to allocate its values.
SELECT reserve('nonce.other', 2);
> ERROR 42809: reserve: "other" is a counter
> HINT: Use next_nonce to allocate its values.
ALTER SEQUENCE nonce.other BLOCK SIZE 10;
> ERROR 22023: a counter in schema nonce must have block size 1
CREATE SEQUENCE nonce.loose NO ORDER;
> ERROR 22023: a counter in schema nonce cannot be NO ORDER
CREATE SEQUENCE nonce.declared START 500;
CREATE SEQUENCE moved BLOCK SIZE 50;
SELECT nextval('moved');
> 1
ALTER SEQUENCE moved SET SCHEMA nonce;
SELECT next_nonce('declared'), next_nonce('moved');
> 500 | 2
SELECT DISTINCT block_size FROM seqgate.sequences;
> 1
DROP SEQUENCE nonce.other;
SELECT next_nonce('other');
> 1
DROP SCHEMA nonce CASCADE;
> ERROR 42939: schema nonce cannot be renamed or dropped
> DETAIL: It contains the counters of next_nonce.
ALTER SCHEMA nonce RENAME TO counters;
> ERROR 42939: schema nonce cannot be renamed or dropped
> DETAIL: It contains the counters of next_nonce.
