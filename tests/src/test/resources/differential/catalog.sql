CREATE SCHEMA app;
CREATE SEQUENCE app.orders;
CREATE SEQUENCE app."Ticket" AS smallint INCREMENT -2 CYCLE;
COMMENT ON SEQUENCE app.orders IS 'Order numbers';
COMMENT ON SCHEMA app IS 'The application';
SELECT nextval('app.orders');

SELECT * FROM pg_sequences WHERE schemaname = 'app' ORDER BY sequencename;
SELECT * FROM information_schema.sequences WHERE sequence_schema = 'app' ORDER BY sequence_name;
SELECT seqrelid::regclass, format_type(seqtypid, NULL), seqstart, seqincrement, seqmin, seqmax,
       seqcache, seqcycle
  FROM pg_sequence ORDER BY seqincrement;
SELECT n.nspname, c.relname, c.relkind, c.relpersistence, c.relnatts, c.relacl,
       pg_get_userbyid(c.relowner), obj_description(c.oid, 'pg_class'), pg_table_is_visible(c.oid)
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind = 'S' ORDER BY 1, 2;
SELECT attname, attnum, atttypid::regtype, attnotnull FROM pg_attribute
  WHERE attrelid = 'app.orders'::regclass AND attnum > 0 ORDER BY attnum;
SELECT d.description FROM pg_description d JOIN pg_namespace n ON d.objoid = n.oid
  WHERE n.nspname = 'app';
SELECT schemaname, count(*), string_agg(sequencename, ',' ORDER BY sequencename)
  FROM pg_sequences GROUP BY 1 HAVING count(*) > 1;
SELECT relname FROM pg_class c
  WHERE EXISTS (SELECT FROM pg_sequence WHERE seqrelid = c.oid AND seqcycle);
SELECT oid, typname, typlen, typtype, typcategory, typelem, typarray, typdelim FROM pg_type
  WHERE typname IN ('bool', 'int2', 'int4', 'int8', '_int8', 'text', 'varchar', 'name', 'regclass')
  ORDER BY oid;
SELECT name, setting FROM pg_settings
  WHERE name IN ('max_index_keys', 'default_transaction_isolation') ORDER BY name;
SELECT current_database(), current_user, current_schema;

-- A transaction sees its own definitions.
BEGIN;
CREATE SEQUENCE app.fresh;
DROP SEQUENCE app.orders;
SELECT sequencename FROM pg_sequences ORDER BY 1;
ROLLBACK;

-- Each relation has all of PostgreSQL's columns, with their types.
SELECT * FROM pg_class WHERE false;
SELECT * FROM pg_namespace WHERE false;
SELECT * FROM pg_sequence WHERE false;
SELECT * FROM pg_attribute WHERE false;
SELECT * FROM pg_type WHERE false;
SELECT * FROM pg_proc WHERE false;
SELECT * FROM pg_roles WHERE false;
SELECT * FROM pg_settings WHERE false;
SELECT * FROM pg_description WHERE false;
SELECT * FROM pg_depend WHERE false;
SELECT * FROM pg_tables WHERE false;
SELECT * FROM information_schema.tables WHERE false;
SELECT * FROM information_schema.columns WHERE false;
