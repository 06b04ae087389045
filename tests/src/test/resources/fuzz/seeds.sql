CREATE SEQUENCE t AS smallint INCREMENT -3 MINVALUE -9 MAXVALUE 9 START 5 CYCLE BLOCK SIZE 2 NO ORDER; SELECT nextval('t') FROM generate_series(1, 9)
SELECT * FROM reserve('s', 9223372036854775807); SELECT * FROM reserve('s', 50, 'k'); SELECT * FROM seqgate.receipts
SELECT nextval('s', 'key'), advance_to('s', 90000), setval('s', 3, false), currval('s'), lastval()
SELECT * FROM create_sequence('a/b', initial_value => 100, increment => 1, max_value => 9999, block_size => 1, if_not_exists => true)
SELECT * FROM update_sequence('s', current_value => 5000, increment => -1, remove_block_size => true); SELECT * FROM seqgate.sequences
BEGIN; SELECT next_nonce('n'); SAVEPOINT a; SELECT drop_sequence('s'); ROLLBACK TO a; COMMIT; SELECT * FROM next_nonce ORDER BY seq
ALTER SEQUENCE s SET SCHEMA app; ALTER SEQUENCE app.s RENAME TO u; COMMENT ON SEQUENCE app.u IS 'x'; DROP SCHEMA app CASCADE
GRANT USAGE, UPDATE ON ALL SEQUENCES IN SCHEMA public TO r WITH GRANT OPTION; SET ROLE r; SELECT nextval('s'); RESET ROLE; DROP ROLE r
ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON SEQUENCES TO r; ALTER SEQUENCE s OWNER TO r; REVOKE ALL ON SEQUENCE s FROM PUBLIC
CREATE ROLE a SUPERUSER LOGIN PASSWORD 'p' VALID UNTIL '2030-01-01'; GRANT r TO a; ALTER ROLE a SET search_path = app; SELECT * FROM pg_roles
ALTER SYSTEM SET seqgate.block_size = 10; ALTER SYSTEM SET seqgate.key_retention = '1h'; SHOW ALL; DISCARD ALL
SELECT * FROM seqgate.nodes, seqgate.gaps; SELECT seqgate.add_node('n2', 'x'), seqgate.remove_node('n1')
PREPARE p(int) AS SELECT $1 + 1; EXECUTE p(2); DEALLOCATE p
BEGIN; DECLARE c CURSOR FOR SELECT nextval('s') FROM generate_series(1, 5); FETCH 2 FROM c; CLOSE c
WITH w(x) AS (VALUES (1), (2)) SELECT x, count(*), array_agg(x ORDER BY x) FROM w GROUP BY 1 HAVING x > 0 UNION ALL SELECT 1, 2, '{3}' ORDER BY 1 DESC LIMIT 2 OFFSET 1
SELECT c.relname, (SELECT max(a.attnum) FROM pg_attribute a WHERE a.attrelid = c.oid) FROM pg_class c LEFT JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relname ~ '^(s)$' AND EXISTS (SELECT 1)
