CREATE USER admin SUPERUSER PASSWORD 'x'; CREATE USER acme PASSWORD 'x'; CREATE USER web PASSWORD 'x';
CREATE SCHEMA AUTHORIZATION acme;
\as acme
ALTER DEFAULT PRIVILEGES IN SCHEMA acme GRANT USAGE ON SEQUENCES TO web;
CREATE SEQUENCE invoices;
SELECT relacl FROM pg_class WHERE relname = 'invoices';
> {acme=rwU/acme,web=U/acme}
SELECT nextval('invoices', 'customer-17');
> 1
\as web
SELECT nextval('acme.invoices');
> ERROR 42501: permission denied for schema acme
\as acme
GRANT USAGE ON SCHEMA acme TO web;

-- USAGE allocates, UPDATE sets the position, SELECT lists keys, and only the owner changes the rest.
\as web
SELECT nextval('acme.invoices'), (reserve('acme.invoices', 2)).last_value;
> 2 | 4
SELECT advance_to('acme.invoices', 10);
> ERROR 42501: permission denied for sequence invoices
SELECT key FROM seqgate.receipts;
\as acme
GRANT ALL ON SEQUENCE invoices TO web;
\as web
SELECT advance_to('acme.invoices', 10);
> 10
SELECT key FROM seqgate.receipts;
> customer-17
SELECT name FROM update_sequence('acme.invoices', current_value => 1);
> ERROR 42501: must be owner of sequence invoices
SELECT drop_sequence('acme.invoices');
> ERROR 42501: must be owner of sequence invoices
SELECT name FROM create_sequence('acme.mine');
> ERROR 42501: permission denied for schema acme

-- Counters: CREATE on their schema creates one, and USAGE on one allocates from it.
SELECT next_nonce('web');
> ERROR 42501: permission denied to create counter web
> HINT: Grant CREATE on schema nonce, or create the counter and grant USAGE on it.
\as admin
GRANT CREATE ON SCHEMA nonce TO acme;
\as acme
SELECT next_nonce('acme/a'), next_nonce('acme/b');
> 1 | 1
GRANT USAGE ON SEQUENCE nonce."acme/a" TO web;
\as web
SELECT next_nonce('acme/a');
> 2
SELECT next_nonce('acme/b');
> ERROR 42501: permission denied for sequence acme/b
SELECT * FROM next_nonce;
> acme/a | 2

\as admin
CREATE USER batch PASSWORD 'x';
ALTER ROLE batch SET lock_timeout = '2s';
ALTER ROLE batch SET server_version = '1';
> ERROR 55P02: parameter "server_version" cannot be changed
\as batch
RESET ALL; SHOW lock_timeout;
> 2s
ALTER ROLE web RESET ALL;
> ERROR 42501: permission denied to alter role
> DETAIL: Only roles with the SUPERUSER attribute may do this.

\as admin
DROP ROLE web;
> ERROR 2BP01: role "web" cannot be dropped because some objects depend on it
> DETAIL: privileges for sequence acme.invoices
> DETAIL: privileges for schema acme
> DETAIL: privileges for sequence nonce."acme/a"
> DETAIL: default privileges
> HINT: Use REASSIGN OWNED and DROP OWNED first.
DROP OWNED BY web;
DROP ROLE web;
