-- A name is visible unless an earlier schema of the path has it too.
CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c;
CREATE SEQUENCE a.s; CREATE SEQUENCE b.s; CREATE SEQUENCE b.t; CREATE SEQUENCE c.u;
SET search_path = a, b;
> STATUS search_path=a, b
SELECT oid::regclass, pg_table_is_visible(oid) FROM pg_class WHERE relkind = 'S';
> s | t
> b.s | f
> t | t
> c.u | f

-- The entry cached by a catalog scan is not used after the sequence has changed.
BEGIN; CREATE SEQUENCE fresh;
SELECT relname FROM pg_class WHERE relname = 'fresh';
> fresh
SELECT max_value FROM update_sequence('fresh', max_value => 5);
> 5
SELECT seqmax FROM pg_sequence WHERE seqrelid = 'fresh'::regclass;
> 5
SELECT nextval(oid), pg_sequence_last_value(oid) FROM pg_class WHERE relname = 'fresh';
> 1 | 1
SAVEPOINT before; COMMENT ON SEQUENCE fresh IS 'new';
SELECT obj_description(oid) FROM pg_class WHERE relname = 'fresh';
> new
ROLLBACK TO before; SELECT obj_description('fresh'::regclass);
> NULL
COMMIT; SELECT obj_description(oid) FROM pg_class WHERE relname = 'fresh';
> NULL
\as other
COMMENT ON SEQUENCE a.fresh IS 'theirs';
\as admin
SELECT obj_description('fresh'::regclass);
> theirs

-- Grants and owners change during a scan of the sequences.
CREATE ROLE team; CREATE ROLE ann IN ROLE team; CREATE ROLE bob IN ROLE team;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA b, c, b TO team;
ALTER SCHEMA c OWNER TO ann; ALTER SEQUENCE c.u OWNER TO ann;
REASSIGN OWNED BY ann TO bob;
SELECT oid::regclass, relacl FROM pg_class WHERE relacl IS NOT NULL;
> b.s | {admin=rwU/admin,team=U/admin}
> t | {admin=rwU/admin,team=U/admin}
> c.u | {bob=rwU/bob,team=U/bob}
SELECT grolist::regrole[] FROM pg_group WHERE groname = 'team';
> {ann,bob}
DROP OWNED BY bob; SELECT to_regnamespace('c');
> NULL
