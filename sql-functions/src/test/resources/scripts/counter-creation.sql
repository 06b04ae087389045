CREATE USER admin SUPERUSER PASSWORD 'x'; CREATE USER web PASSWORD 'x';
SELECT next_nonce('known');
> 1

-- With automatic creation off, only a counter that exists can be used.
ALTER SYSTEM SET seqgate.auto_create_counters = false;
SHOW seqgate.auto_create_counters;
> off
SELECT next_nonce('known');
> 2
SELECT next_nonce('It''s 2.0');
> ERROR 55000: next_nonce: counter "It's 2.0" does not exist
> DETAIL: seqgate.auto_create_counters is off, as after "seqgate restore --skip": the counter may be newer than the backup, and starting it at 1 would repeat its values.
> HINT: Create it in Seqgate with SELECT advance_to('nonce."It''s 2.0"', N), where N is its highest used value, or 0 if it is new. Once all counters exist, run ALTER SYSTEM SET seqgate.auto_create_counters = on.
SELECT advance_to('nonce."It''s 2.0"', 41), next_nonce('It''s 2.0');
> 41 | 42
BEGIN; SELECT next_nonce('seeded');
> ERROR 55000: next_nonce: counter "seeded" does not exist
> DETAIL: seqgate.auto_create_counters is off, as after "seqgate restore --skip": the counter may be newer than the backup, and starting it at 1 would repeat its values.
> HINT: Create it in Seqgate with SELECT advance_to('nonce.seeded', N), where N is its highest used value, or 0 if it is new. Once all counters exist, run ALTER SYSTEM SET seqgate.auto_create_counters = on.
ROLLBACK;
SELECT to_regclass('nonce.seeded');
> NULL

-- The counter that advance_to creates is committed at once, and never moves back.
BEGIN; SELECT advance_to('nonce.seeded', 41), next_nonce('seeded'); ROLLBACK;
> 41 | 42
SELECT advance_to('NONCE.Seeded', 5), next_nonce('seeded');
> 41 | 42
SELECT advance_to('nonce.fresh', 0), next_nonce('fresh');
> 0 | 1
SELECT advance_to('nonce.fresh'::regclass, 7), advance_to('nonce.fresh'::regclass::oid::text, 8);
> 7 | 8
BEGIN; DROP SEQUENCE nonce.fresh; SELECT advance_to('nonce.fresh', 3), next_nonce('fresh'); ROLLBACK;
> 3 | 4
SELECT next_nonce('fresh');
> 9

-- advance_to creates nothing else, and needs the privilege to create.
SELECT advance_to('missing', 1);
> ERROR 42P01: relation "missing" does not exist
BEGIN READ ONLY; SELECT advance_to('nonce.other', 1);
> ERROR 25006: cannot execute advance_to() in a read-only transaction
ROLLBACK;
GRANT USAGE ON SCHEMA nonce TO web;
\as web
SELECT advance_to('nonce.other', 1);
> ERROR 42501: permission denied for schema nonce
SELECT next_nonce('other');
> ERROR 55000: next_nonce: counter "other" does not exist
> DETAIL: seqgate.auto_create_counters is off, as after "seqgate restore --skip": the counter may be newer than the backup, and starting it at 1 would repeat its values.
> HINT: Create it in Seqgate with SELECT advance_to('nonce.other', N), where N is its highest used value, or 0 if it is new. Once all counters exist, run ALTER SYSTEM SET seqgate.auto_create_counters = on.
\as admin
GRANT CREATE ON SCHEMA nonce TO web;
\as web
SELECT advance_to('nonce.other', 1), next_nonce('other');
> 1 | 2
SELECT advance_to('nonce.seeded', 100);
> ERROR 42501: permission denied for sequence seeded

\as admin
ALTER SYSTEM RESET ALL;
> NOTICE 00000: seqgate.auto_create_counters stays off
> HINT: Reset it by name, once every counter that is in use exists.
SHOW seqgate.auto_create_counters;
> off
ALTER SYSTEM SET seqgate.auto_create_counters = on;
SELECT next_nonce('automatic');
> 1
