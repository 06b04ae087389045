-- Lets this database allocate numbers from Seqgate. Run it again to change the address or the password.
-- The role that runs it owns the bridge. Unless it is a superuser it needs CREATE on the database
-- and on the schema public, and a superuser must first have run:
--   CREATE EXTENSION postgres_fdw; GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO that_role;
BEGIN;
SET LOCAL client_encoding = 'UTF8';
SET LOCAL client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
SET LOCAL search_path = pg_catalog, pg_temp;

DO $$
DECLARE
  owner name := (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'seqgate');
BEGIN
  IF owner <> current_user THEN
    RAISE insufficient_privilege USING
      MESSAGE = format('the schema seqgate belongs to %I', owner),
      HINT = 'Run this script as that role.';
  END IF;
  IF EXISTS (SELECT FROM pg_proc WHERE oid = to_regprocedure('public.next_nonce(text)')
             AND (owner IS NULL OR strpos(prosrc, 'seqgate.draw_nonce') = 0)) THEN
    RAISE duplicate_function USING
      MESSAGE = 'this database has a function public.next_nonce(text) of its own',
      HINT = 'Copy its counters to Seqgate and rename it, or they would start again at 1.';
  END IF;
END $$;

CREATE SCHEMA IF NOT EXISTS seqgate;
GRANT USAGE ON SCHEMA seqgate TO PUBLIC;

DROP FOREIGN TABLE IF EXISTS seqgate.draw_nextval, seqgate.draw_nonce;
DROP USER MAPPING IF EXISTS FOR CURRENT_USER SERVER seqgate;
DROP SERVER IF EXISTS seqgate;
-- SERVER
CREATE FOREIGN TABLE seqgate.draw_nextval (name text, n bigint, value bigint) SERVER seqgate;
CREATE FOREIGN TABLE seqgate.draw_nonce (name text, n bigint, value bigint) SERVER seqgate;

-- The roles that may allocate, besides the owner and superusers. A name that ends in * is a prefix.
CREATE TABLE IF NOT EXISTS seqgate.permits (
  role regrole NOT NULL,
  name text NOT NULL,
  PRIMARY KEY (role, name));

-- Default privileges may have let other roles write to the tables above or create in the schema.
-- A trigger or an overloaded function of such a role would run with the owner's privileges.
DO $$
DECLARE
  role_name text;
  object record;
BEGIN
  FOR role_name IN
    SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid, aclexplode(n.nspacl || c.relacl)
    WHERE n.nspname = 'seqgate' AND grantee <> n.nspowner
  LOOP
    EXECUTE 'REVOKE CREATE ON SCHEMA seqgate FROM ' || role_name || ' CASCADE';
    EXECUTE 'REVOKE INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER'
      ' ON seqgate.permits, seqgate.draw_nextval, seqgate.draw_nonce FROM ' || role_name || ' CASCADE';
  END LOOP;
  DROP TRIGGER IF EXISTS require_owner ON seqgate.permits;
  FOR object IN
    SELECT 'TRIGGER' AS kind, format('%I ON seqgate.permits', tgname) AS name FROM pg_trigger
    WHERE tgrelid = 'seqgate.permits'::regclass AND NOT tgisinternal
    UNION ALL
    SELECT 'ROUTINE', oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = 'seqgate'::regnamespace AND pg_get_userbyid(proowner) <> current_user
  LOOP
    RAISE WARNING 'dropping % %, which is not part of the bridge', lower(object.kind), object.name;
    EXECUTE format('DROP %s %s', object.kind, object.name);
  END LOOP;
END $$;

-- pg_write_all_data needs no grant. Row-level security would not stop a role that also has
-- BYPASSRLS, and would make pg_dump fail for a role that only reads.
CREATE OR REPLACE FUNCTION seqgate.require_owner() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  owner oid := (SELECT relowner FROM pg_class WHERE oid = TG_RELID);
BEGIN
  IF NOT pg_has_role(owner, 'USAGE') THEN
    RAISE insufficient_privilege USING
      MESSAGE = format('role %I may not change seqgate.permits', current_user),
      HINT = format('Only the bridge''s owner %s and its members may.', owner::regrole);
  END IF;
  RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
END $$;
CREATE TRIGGER require_owner BEFORE INSERT OR UPDATE OR DELETE ON seqgate.permits
FOR EACH ROW EXECUTE FUNCTION seqgate.require_owner();
-- Also under session_replication_role = replica.
ALTER TABLE seqgate.permits ENABLE ALWAYS TRIGGER require_owner;

-- CREATE OR REPLACE cannot rename the parameter of an installed function.
DROP FUNCTION IF EXISTS seqgate.check_permit(text);
CREATE FUNCTION seqgate.check_permit(sequence_name text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
  -- Here current_user is the bridge's owner.
  caller name := coalesce(nullif(current_setting('role'), 'none'), session_user);
BEGIN
  IF pg_has_role(caller, current_user, 'USAGE') THEN
    RETURN;
  END IF;
  PERFORM FROM seqgate.permits p
  WHERE (p.name = sequence_name
         OR right(p.name, 1) = '*' AND starts_with(sequence_name, left(p.name, -1)))
    AND pg_has_role(caller, p.role::oid, 'USAGE') LIMIT 1;
  IF NOT FOUND THEN
    RAISE insufficient_privilege USING
      MESSAGE = format('role %I may not allocate %L from Seqgate', caller, sequence_name),
      HINT = format('%I can allow it: INSERT INTO seqgate.permits VALUES (%L, %L);',
                    current_user, quote_ident(caller), sequence_name);
  END IF;
END $$;
REVOKE ALL ON FUNCTION seqgate.check_permit(text) FROM PUBLIC;

-- Returns the first of the values. postgres_fdw sends each UPDATE below as one statement,
-- in one round trip, as long as the name has the default collation.
CREATE OR REPLACE FUNCTION seqgate.reserve(text, bigint) RETURNS bigint
LANGUAGE plpgsql VOLATILE STRICT SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE sequence_name text COLLATE "default" := $1; allocated bigint;
BEGIN
  PERFORM seqgate.check_permit(sequence_name);
  UPDATE seqgate.draw_nextval SET n = $2 WHERE name = sequence_name RETURNING value INTO STRICT allocated;
  RETURN allocated;
END $$;

-- Not nextval(text): with this schema on the search path, that would take precedence over
-- PostgreSQL's nextval(regclass) and capture a local nextval('mine'). This signature never does.
CREATE OR REPLACE FUNCTION seqgate.nextval(anycompatible) RETURNS bigint
LANGUAGE sql VOLATILE AS $$ SELECT seqgate.reserve($1::pg_catalog.text, 1::pg_catalog.int8) $$;

CREATE OR REPLACE FUNCTION public.next_nonce(text) RETURNS bigint
LANGUAGE plpgsql VOLATILE STRICT SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE sequence_name text COLLATE "default" := $1; allocated bigint;
BEGIN
  PERFORM seqgate.check_permit(sequence_name);
  -- Seqgate commits first, and a serializable transaction often fails after that.
  IF current_setting('transaction_isolation') = 'serializable' THEN
    RAISE feature_not_supported USING
      MESSAGE = 'next_nonce can leave gaps under SERIALIZABLE',
      HINT = 'Use READ COMMITTED or REPEATABLE READ.';
  END IF;
  UPDATE seqgate.draw_nonce SET n = 1 WHERE name = sequence_name RETURNING value INTO STRICT allocated;
  RETURN allocated;
END $$;

GRANT EXECUTE ON FUNCTION
  seqgate.reserve(text, bigint), seqgate.nextval(anycompatible), public.next_nonce(text) TO PUBLIC;
