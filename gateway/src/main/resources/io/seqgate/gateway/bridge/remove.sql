-- Removes the bridge to Seqgate. While a column default still uses it, this fails and changes nothing.
BEGIN;
SET LOCAL client_min_messages = warning;
SET LOCAL search_path = pg_catalog, pg_temp;
DO $$
BEGIN
  IF EXISTS (SELECT FROM pg_proc WHERE oid = to_regprocedure('public.next_nonce(text)')
             AND strpos(prosrc, 'seqgate.draw_nonce') > 0) THEN
    DROP FUNCTION public.next_nonce(text);
  END IF;
END $$;
DROP FUNCTION IF EXISTS
  seqgate.nextval(anycompatible), seqgate.reserve(text, bigint), seqgate.check_permit(text);
DROP TABLE IF EXISTS seqgate.permits;
DROP FUNCTION IF EXISTS seqgate.require_owner();
DROP FOREIGN TABLE IF EXISTS seqgate.draw_nextval, seqgate.draw_nonce;
DROP USER MAPPING IF EXISTS FOR CURRENT_USER SERVER seqgate;
DROP SERVER IF EXISTS seqgate;
DROP SCHEMA IF EXISTS seqgate;
COMMIT;
