-- A reported setting is reported when it changes, and again when that is undone.
SET application_name = 'billing';
> STATUS application_name=billing
SET application_name = 'billing';
BEGIN; SET LOCAL TimeZone = 'europe/berlin';
> STATUS TimeZone=Europe/Berlin
SAVEPOINT a; SET search_path = a, "B";
> STATUS search_path=a, "B"
SELECT 1 / 0;
> ERROR 22012: division by zero
> STATUS search_path="$user", public
ROLLBACK TO a;
COMMIT;
> STATUS TimeZone=UTC
SET TIME ZONE -7;
> STATUS TimeZone=<-07>+07
SELECT '2020-01-01 00:00Z'::timestamptz;
> 2019-12-31 17:00:00-07
SET DateStyle = dmy;
> STATUS DateStyle=ISO, DMY
RESET ALL;
> STATUS TimeZone=UTC
> STATUS application_name=
> STATUS DateStyle=ISO, MDY

SET statement_timeout = '1.5min'; SHOW statement_timeout;
> 90s
SET statement_timeout = '1 week';
> ERROR 22023: invalid value for parameter "statement_timeout": "1 week"
> HINT: Valid units for this parameter are "d", "h", "min", "s", "ms", "us".
SET statement_timeout = -1;
> ERROR 22023: -1 ms is outside the valid range for parameter "statement_timeout" (0 ms .. 2147483647 ms)
SET jit = maybe;
> ERROR 22023: parameter "jit" requires a Boolean value
SET client_min_messages = loud;
> ERROR 22023: invalid value for parameter "client_min_messages": "loud"
> HINT: Available values: debug5, debug4, debug3, debug2, debug1, debug, log, info, notice, warning, error.
SET client_encoding = 'LATIN1';
> ERROR 0A000: client encoding "LATIN1" is not supported
> HINT: Use UTF8.
SET standard_conforming_strings = off;
> ERROR 22023: invalid value for parameter "standard_conforming_strings": "off"
> HINT: Available values: on.
SET server_version = '9';
> ERROR 55P02: parameter "server_version" cannot be changed
SET LOCAL jit = off;
> WARNING 25P01: SET LOCAL can only be used in transaction blocks

SHOW app.tenant;
> ERROR 42704: unrecognized configuration parameter "app.tenant"
SELECT current_setting('app.tenant', true), set_config('app.tenant', 'acme', true);
> NULL | acme
SHOW app.tenant;
> ''

-- A new default does not change the current transaction's mode.
BEGIN; SET default_transaction_read_only = on; SHOW transaction_read_only; COMMIT;
> off
> STATUS default_transaction_read_only=on
CREATE SEQUENCE s;
> ERROR 25006: cannot execute CREATE SEQUENCE in a read-only transaction
BEGIN READ WRITE; CREATE SEQUENCE s; COMMIT AND CHAIN; SELECT nextval('s');
> 1
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
> ERROR 25001: transaction_isolation must be set before any query or savepoint
ROLLBACK;
DISCARD ALL;
> STATUS default_transaction_read_only=off
SELECT lastval();
> ERROR 55000: lastval is not yet defined in this session

SET client_min_messages = warning; DROP SEQUENCE IF EXISTS absent; COMMIT;
> WARNING 25P01: there is no transaction in progress
PREPARE next_id(regclass, int) AS SELECT nextval($1) + $2;
EXECUTE next_id('s', 10);
> 12
EXECUTE next_id('s');
> ERROR 42601: wrong number of parameters for prepared statement "next_id"
> DETAIL: Expected 2 parameters but got 1.
SELECT pg_cancel_backend(pg_backend_pid());
> ERROR 57014: canceling statement due to user request
DEALLOCATE next_id;
EXECUTE next_id('s', 10);
> ERROR 26000: prepared statement "next_id" does not exist
