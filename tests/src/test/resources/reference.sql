-- Seqgate's extra functions on plain PostgreSQL: the oracle of the differential
-- tests, and the baseline of the benchmark.

-- One row for each counter. Its row lock makes other sessions wait until COMMIT.
CREATE TABLE next_nonce (seq text PRIMARY KEY, curr_val bigint NOT NULL);

-- PL/pgSQL keeps the plan of the upsert between calls.
CREATE FUNCTION next_nonce(counter text, OUT nonce bigint) STRICT LANGUAGE plpgsql AS $body$
BEGIN
  INSERT INTO next_nonce (seq, curr_val) VALUES (counter, 1)
    ON CONFLICT (seq) DO UPDATE SET curr_val = next_nonce.curr_val + 1
    RETURNING curr_val INTO nonce;
END
$body$;

-- Not safe for concurrent sessions. It calls nextval for each value, so PostgreSQL checks the bounds.
CREATE FUNCTION reserve(source regclass, value_count bigint,
                        OUT first_value bigint, OUT last_value bigint, OUT count bigint)
STRICT LANGUAGE sql AS $body$
  SELECT allocated[1], allocated[value_count], value_count
  FROM (SELECT array_agg(nextval(source)) FROM generate_series(1, value_count)) AS allocation (allocated)
$body$;
