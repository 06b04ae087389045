-- Pins the attributes that DDL stores, and the relation that `seqgate backup` reads. Seqgate 0.1.0
-- produced this output: existing data directories, backups and command lines depend on it.
\as root
SELECT current_user;
> root
\as admin
CREATE ROLE readers;
CREATE ROLE writers NOSUPERUSER NOCREATEDB NOCREATEROLE NOINHERIT NOLOGIN NOREPLICATION NOBYPASSRLS;
CREATE ROLE operator SUPERUSER CREATEDB CREATEROLE INHERIT REPLICATION BYPASSRLS CONNECTION LIMIT 7 VALID UNTIL '2031-02-03 04:05:06.789+00' IN ROLE writers, readers;
ALTER ROLE readers VALID UNTIL 'infinity';
ALTER ROLE writers VALID UNTIL '-infinity';
COMMENT ON ROLE operator IS 'on call';
ALTER ROLE operator SET statement_timeout = '2min';
ALTER ROLE operator SET timezone = 'Europe/Oslo';
ALTER ROLE operator SET search_path = shop, "Other";
ALTER ROLE operator SET app.tenant = 'x=1';
CREATE SCHEMA shop AUTHORIZATION operator;
GRANT CREATE ON SCHEMA shop TO writers;
GRANT USAGE ON SCHEMA shop TO PUBLIC;
CREATE SEQUENCE shop.orders AS integer START 50 INCREMENT 5 MINVALUE 10 MAXVALUE 9000 CYCLE CACHE 20;
ALTER SEQUENCE shop.orders OWNER TO operator;
COMMENT ON SEQUENCE shop.orders IS 'order numbers';
GRANT SELECT, USAGE ON SEQUENCE shop.orders TO readers;
GRANT UPDATE ON SEQUENCE shop.orders TO writers WITH GRANT OPTION;
SET ROLE writers;
> STATUS is_superuser=off
GRANT UPDATE ON SEQUENCE shop.orders TO readers;
RESET ROLE;
> STATUS is_superuser=on
CREATE SEQUENCE shop.revoked NO ORDER;
REVOKE ALL ON SEQUENCE shop.revoked FROM admin;
GRANT CREATE ON DATABASE seqgate TO writers;
ALTER DEFAULT PRIVILEGES FOR ROLE writers GRANT USAGE ON SCHEMAS TO readers;
ALTER DEFAULT PRIVILEGES FOR ROLE writers IN SCHEMA shop GRANT SELECT ON SEQUENCES TO readers WITH GRANT OPTION;
ALTER SYSTEM SET seqgate.block_size = 64;
ALTER SYSTEM SET seqgate.key_retention = '1h';
ALTER SYSTEM SET seqgate.max_keys = 12345;
SELECT setval('shop.orders', 75);
> 75
CREATE ROLE root LOGIN SUPERUSER PASSWORD 'SCRAM-SHA-256$4096:c2FsdHNhbHRzYWx0c2FsdA==$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=:BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBA=';
SELECT id, parent, name, attributes[i], CASE attributes[i] WHEN 'secret' THEN length(attributes[i + 1])::text ELSE attributes[i + 1] END FROM seqgate.backup, generate_series(1, 41, 2) i WHERE attributes[i] IS NOT NULL ORDER BY 1, 4;
> 16384 | 2 | root | login | true
> 16384 | 2 | root | superuser | true
> 16384 | 2 | root | verifier | SCRAM-SHA-256$4096:c2FsdHNhbHRzYWx0c2FsdA==$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=:BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBA=
> 16385 | 2 | admin | implied | true
> 16386 | 2 | readers | valid until | +1000000000-12-31T23:59:59.999999999Z
> 16387 | 2 | writers | bypassrls | false
> 16387 | 2 | writers | createdb | false
> 16387 | 2 | writers | createrole | false
> 16387 | 2 | writers | default SCHEMA 0 | 16387=UC/16387,16386=U/16387
> 16387 | 2 | writers | default SEQUENCE 16389 | 16386=r*/16387
> 16387 | 2 | writers | inherit | false
> 16387 | 2 | writers | login | false
> 16387 | 2 | writers | replication | false
> 16387 | 2 | writers | superuser | false
> 16387 | 2 | writers | valid until | -1000000000-01-01T00:00:00Z
> 16388 | 2 | operator | bypassrls | true
> 16388 | 2 | operator | comment | on call
> 16388 | 2 | operator | connection limit | 7
> 16388 | 2 | operator | createdb | true
> 16388 | 2 | operator | createrole | true
> 16388 | 2 | operator | inherit | true
> 16388 | 2 | operator | member of | 16387,16386
> 16388 | 2 | operator | replication | true
> 16388 | 2 | operator | set TimeZone | Europe/Oslo
> 16388 | 2 | operator | set app.tenant | x=1
> 16388 | 2 | operator | set search_path | shop, "Other"
> 16388 | 2 | operator | set statement_timeout | 120000
> 16388 | 2 | operator | superuser | true
> 16388 | 2 | operator | valid until | 2031-02-03T04:05:06.789Z
> 16389 | 1 | shop | acl | 16388=UC/16388,16387=C/16388,0=U/16388
> 16389 | 1 | shop | owner | 16388
> 16390 | 16389 | orders | acl | 16388=rwU/16388,16386=rU/16388,16387=w*/16388,16386=w/16387
> 16390 | 16389 | orders | comment | order numbers
> 16390 | 16389 | orders | owner | 16388
> 16391 | 16389 | revoked | acl | ''
> 16391 | 16389 | revoked | owner | 16385
> 16392 | 3 | seqgate | acl | 0=Tc/6171,6171=CTc/6171,16387=C/6171
> 16393 | 3 | block_size | value | 64
> 16394 | 3 | key_retention | value | 3600000
> 16395 | 3 | max_keys | value | 12345
> 16396 | 3 | authentication | secret | 44
SELECT kind, id, parent, name, revision, bits, start, increment, min_value, max_value, cycle, block_size, ordered, last_value, called, incarnation FROM seqgate.backup WHERE bits IS NOT NULL OR kind = 'end';
> entry | 16390 | 16389 | orders | 7 | 32 | 50 | 5 | 10 | 9000 | t | 20 | t | 75 | t | 2
> entry | 16391 | 16389 | revoked | 2 | 64 | 1 | 1 | 1 | 9223372036854775807 | f | 0 | f | 1 | f | 1
> end | 16397 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
