CREATE SEQUENCE s CACHE 20;
CREATE SEQUENCE e NO ORDER;
CREATE UNLOGGED SEQUENCE u OWNED BY public.customers.id;
CREATE TEMP SEQUENCE t;
> ERROR 0A000: CREATE TEMPORARY SEQUENCE is not supported
CREATE SEQUENCE bad BLOCK SIZE 0;
> ERROR 22023: BLOCK SIZE (0) must be greater than zero
CREATE SEQUENCE bad BLOCK SIZE 2 CACHE 2;
> ERROR 42601: conflicting or redundant options
SELECT name, block_size, ordered FROM seqgate.sequences ORDER BY name;
> e | NULL | f
> s | 20 | t
> u | NULL | t
ALTER SEQUENCE s BLOCK SIZE DEFAULT;
SELECT nextval('s');
> 1
SELECT current_value, block_size FROM seqgate.sequences WHERE name = 's';
> 1000 | NULL
ALTER SEQUENCE s MAXVALUE 500;
SELECT current_value, incarnation FROM seqgate.sequences WHERE name = 's';
> 1 | 1
ALTER SEQUENCE s RESTART;
ALTER SEQUENCE s INCREMENT -1;
SELECT incarnation FROM seqgate.sequences WHERE name = 's';
> 3

-- Reserved schemas.
CREATE SEQUENCE seqgate.s;
> ERROR 42939: schema "seqgate" is reserved
> DETAIL: Nothing can be created, changed or dropped in seqgate, information_schema or a schema whose name starts with "pg_".
CREATE SCHEMA pg_mine;
> ERROR 42939: schema "pg_mine" is reserved
> DETAIL: Nothing can be created, changed or dropped in seqgate, information_schema or a schema whose name starts with "pg_".
ALTER SEQUENCE s SET SCHEMA information_schema;
> ERROR 42939: schema "information_schema" is reserved
> DETAIL: Nothing can be created, changed or dropped in seqgate, information_schema or a schema whose name starts with "pg_".
DROP SCHEMA IF EXISTS seqgate;
> ERROR 42939: schema "seqgate" is reserved
> DETAIL: Nothing can be created, changed or dropped in seqgate, information_schema or a schema whose name starts with "pg_".
DROP SEQUENCE IF EXISTS pg_catalog.s;
> ERROR 42939: schema "pg_catalog" is reserved
> DETAIL: Nothing can be created, changed or dropped in seqgate, information_schema or a schema whose name starts with "pg_".
\as nonce
SELECT current_schemas(false);
> {public}
\as admin

CREATE SCHEMA a;
CREATE SEQUENCE a.one; CREATE SEQUENCE a.two;
DROP SCHEMA a;
> ERROR 2BP01: cannot drop schema a because other objects depend on it
> DETAIL: sequence a.one depends on schema a
> DETAIL: sequence a.two depends on schema a
> HINT: Use DROP ... CASCADE to drop the dependent objects too.
DROP SCHEMA a CASCADE;
> NOTICE 00000: drop cascades to 2 other objects
> DETAIL: drop cascades to sequence a.one
> DETAIL: drop cascades to sequence a.two
DROP SEQUENCE IF EXISTS a.one, absent;
> NOTICE 00000: schema "a" does not exist, skipping
> NOTICE 00000: sequence "absent" does not exist, skipping

-- No tables.
INSERT INTO orders VALUES (1);
> ERROR 0A000: INSERT is not supported
> DETAIL: Seqgate stores sequences, not tables.
> HINT: Keep tables in your own PostgreSQL. "seqgate bridge" prints the SQL that lets a column default there allocate values from Seqgate.
TRUNCATE s;
> ERROR 42809: "s" is not a table
DROP TABLE IF EXISTS orders;
> NOTICE 00000: table "orders" does not exist, skipping
PREPARE TRANSACTION 'x';
> ERROR 0A000: PREPARE TRANSACTION is not supported

-- Replicated settings.
ALTER SYSTEM SET seqgate.block_size = 10;
ALTER SYSTEM SET seqgate.key_retention = '36h';
\as other
SELECT current_setting('seqgate.block_size'), current_setting('seqgate.key_retention');
> 10 | 36h
SET seqgate.block_size = 1;
> ERROR 55P02: parameter "seqgate.block_size" cannot be changed
> HINT: It applies to the whole cluster. Use ALTER SYSTEM SET.
ALTER SYSTEM SET seqgate.block_size = 0;
> ERROR 22023: 0 is outside the valid range for parameter "seqgate.block_size" (1 .. 2147483647)
ALTER SYSTEM SET seqgate.blocksize = 1;
> ERROR 42704: unrecognized configuration parameter "seqgate.blocksize"
ALTER SYSTEM SET lock_timeout = 1;
> ERROR 55P02: parameter "lock_timeout" cannot be changed by ALTER SYSTEM
> HINT: ALTER SYSTEM sets seqgate.block_size, seqgate.key_retention, seqgate.max_keys and seqgate.auto_create_counters. For a role's sessions, use ALTER ROLE ... SET.
BEGIN; ALTER SYSTEM RESET ALL;
> ERROR 25001: ALTER SYSTEM cannot run inside a transaction block
ROLLBACK;
ALTER SYSTEM RESET ALL;
SHOW seqgate.key_retention;
> 7d
SELECT seqgate.add_node('n2', 'localhost:1');
> ERROR 55000: this store has one node
