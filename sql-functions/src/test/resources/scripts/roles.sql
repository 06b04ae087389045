-- While authentication is disabled, a dump may name roles that do not exist.
CREATE SEQUENCE s;
ALTER SEQUENCE s OWNER TO billing;
> NOTICE 00000: role "billing" is implied
> DETAIL: It cannot log in once authentication is enabled.
> HINT: CREATE ROLE with this name keeps its objects and privileges.
SELECT sequenceowner FROM pg_sequences;
> billing

CREATE USER app PASSWORD 'x';
> ERROR 55000: the first login role must be a superuser
> DETAIL: It enables authentication for all clients, and only a superuser can create roles.
> HINT: Start with CREATE ROLE admin LOGIN SUPERUSER PASSWORD '...'.
CREATE ROLE admin LOGIN SUPERUSER PASSWORD 'x';
CREATE USER root SUPERUSER PASSWORD 'x';
GRANT USAGE ON SEQUENCE s TO typo;
> ERROR 42704: role "typo" does not exist
CREATE USER billing PASSWORD 'x';
CREATE USER billing;
> ERROR 42710: role "billing" already exists
CREATE ROLE pg_mine;
> ERROR 42939: role name "pg_mine" is reserved
CREATE USER legacy PASSWORD 'md5d41d8cd98f00b204e9800998ecf8427e';
> ERROR 0A000: an MD5-encrypted password is not supported
> HINT: Specify the plaintext password or its SCRAM-SHA-256 verifier.

\as billing
SELECT nextval('s'), current_setting('is_superuser');
> 1 | off
ALTER ROLE billing PASSWORD 'y';
ALTER ROLE billing SUPERUSER;
> ERROR 42501: permission denied to alter role
> DETAIL: Only roles with the SUPERUSER attribute may do this.
ALTER ROLE admin PASSWORD 'y';
> ERROR 42501: permission denied to alter role
> DETAIL: Only roles with the SUPERUSER attribute may do this.
CREATE ROLE friend;
> ERROR 42501: permission denied to create role
> DETAIL: Only roles with the SUPERUSER attribute may do this.
SET ROLE admin;
> ERROR 42501: permission denied to set role "admin"
SET SESSION AUTHORIZATION admin;
> ERROR 42501: permission denied to set session authorization "admin"
SELECT set_config('role', 'admin', false);
> ERROR 42501: permission denied to set role "admin"
ALTER SYSTEM SET seqgate.block_size = 1;
> ERROR 42501: permission denied to run ALTER SYSTEM
> DETAIL: Only roles with the SUPERUSER attribute may do this.
SELECT seqgate.transfer_leader('n1');
> ERROR 42501: permission denied to transfer leadership to n1
> DETAIL: Only roles with the SUPERUSER attribute may do this.
SELECT pg_terminate_backend(1);
> ERROR 42501: permission denied to terminate process
> DETAIL: Only roles with the SUPERUSER attribute may do this.
SELECT usename, query FROM pg_stat_activity WHERE pid = 1;
> admin | <insufficient privilege>

-- The last superuser who can log in cannot be removed.
\as root
DROP ROLE root;
> ERROR 55006: current user cannot be dropped
DROP ROLE admin;
ALTER ROLE root NOSUPERUSER;
> ERROR 55000: at least one superuser must be able to log in
> HINT: First create another role with LOGIN, SUPERUSER and a PASSWORD.
ALTER ROLE root PASSWORD NULL;
> ERROR 55000: at least one superuser must be able to log in
> HINT: First create another role with LOGIN, SUPERUSER and a PASSWORD.
ALTER ROLE root VALID UNTIL '2001-01-01';
> ERROR 55000: at least one superuser must be able to log in
> HINT: First create another role with LOGIN, SUPERUSER and a PASSWORD.

-- Members have their roles' privileges, unless they do not inherit.
CREATE USER clerk PASSWORD 'x' NOINHERIT IN ROLE billing;
GRANT clerk TO billing;
> ERROR 0LP01: role "clerk" is a member of role "billing"
\as clerk
SELECT nextval('s');
> ERROR 42501: permission denied for sequence s
SET ROLE billing;
SELECT nextval('s'), current_user, session_user;
> 2 | billing | clerk
\as root
DROP ROLE billing;
> ERROR 2BP01: role "billing" cannot be dropped because some objects depend on it
> DETAIL: owner of sequence public.s
> HINT: Use REASSIGN OWNED and DROP OWNED first.
REASSIGN OWNED BY billing TO root;
DROP ROLE billing;

-- A role created later under the same name is another role.
CREATE ROLE billing SUPERUSER;
\as clerk
SELECT nextval('s');
> ERROR 42501: permission denied for sequence s
\as root
ALTER ROLE clerk PASSWORD 'hunter2';
\as admin
SELECT query FROM pg_stat_activity WHERE usename = 'root';
> <a statement that may hold a password>
