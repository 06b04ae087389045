-- Integers.
SELECT 1 + 2, 1::int2 + 1::int2, 1::int2 * 1::int8, 7 / 2, -7 / 2, 7 % -2, -7 % 2, mod(7::int8, 2), abs(-3), +3, -(3::int2);
SELECT 2147483647 + 1;
SELECT 32767::int2 + 1::int2;
SELECT 9223372036854775807 + 1;
SELECT 4294967296 * 4294967296;
SELECT '-9223372036854775808'::int8 / -1;
SELECT -('-2147483648'::int4);
SELECT abs('-9223372036854775808'::int8);
SELECT '-9223372036854775808'::int8 % -1;
SELECT 1 / 0;
SELECT 1 % 0;
SELECT 12 & 10, 12 | 10, 12 # 10, ~12, 1 << 31, 1::int8 << 40, -8 >> 1, to_hex(-1), to_hex(4294967296);
SELECT 1 = 1::int8, 1::int2 < 2.5, 1.0 = 1.00, 1::float4 <> 1::float8, 3 >= '3', 26::oid = 26, false < true;
SELECT 1 = 'a'::text;
SELECT 1 + true;

-- Numeric results have the same scale as in PostgreSQL.
SELECT 1.10 + 2.205, 1.10 - 2, 1.10 * 2.20, 1 / 3.0, 10 / 4.0, 100000 / 3.0, 1 / 30000.0, 0 / 3.0, 2.000000000000000000001 / 7;
SELECT 5.5 % 2, -5.5 % 2, mod(10, 3.00), div(7.9, 2), sign(-0.5), abs(-1.50);
SELECT 1.0 / 0;
SELECT round(2.5), round(-2.5), round(1234.567, 2), round(1234.567, -2), round(1, 3), trunc(-1.99), trunc(1.999, 2), floor(-1.5), ceil(1.01);
SELECT power(2::numeric, 63::numeric) - 1, power(2::numeric, 31::numeric), 2.0 ^ 15, 1.5 ^ 2, 2.0 ^ -2, 10.0 ^ 0, 0.0 ^ 2, 4.0 ^ 0.5;
SELECT 0.0 ^ -1;
SELECT (-8.0) ^ 0.5;
SELECT 10.0 ^ 999999;

-- Floating point.
SELECT 2 ^ 10, power(2, 0.5::float8), 0.1::float8 + 0.2::float8, 1::float4 / 3::float4, 1 / 3::float8, sqrt(16), round(2.5::float8), floor(7), ln(1), log(1000), exp(0);
SELECT 1e308::float8 * 10;
SELECT 1::float8 / 0;
SELECT sqrt(-1);
SELECT ln(0);
SELECT random() >= 0 AND random() < 1;

-- Series.
SELECT * FROM generate_series(1, 10, 4);
SELECT * FROM generate_series(3, 1);
SELECT * FROM generate_series(3, 1, -1);
SELECT * FROM generate_series(9223372036854775806, 9223372036854775807);
SELECT * FROM generate_series(-9223372036854775807, 9223372036854775807, 9223372036854775807);
SELECT * FROM generate_series(1, 2, 0);

-- Aggregates.
SELECT count(*), count(nullif(n, 2)), sum(n), sum(n::int8), sum(n / 2.0), sum(n::float8), avg(n), avg(n::float8), min(n), max(n::text) FROM generate_series(1, 10) n;
SELECT count(*), sum(n), avg(n), min(n), array_agg(n), string_agg(n::text, ','), bool_and(n > 0) FROM generate_series(1, 0) n;
SELECT array_agg(nullif(n, 2)), string_agg(nullif(n, 1)::text, '-'), string_agg(n::text, NULL), bool_and(n > 1), bool_or(n > 1), every(n > 0) FROM generate_series(1, 3) n;
SELECT sum(9223372036854775807) FROM generate_series(1, 3);
SELECT n, row_number() OVER (ORDER BY n), rank() OVER (ORDER BY n / 2), dense_rank() OVER (ORDER BY n / 2) FROM generate_series(1, 4) n ORDER BY 1;

-- Number formatting.
SELECT to_char(42, '000000'), to_char(42, 'FM000000'), to_char(-42, '000000'), to_char(42, '9999'), to_char(-42, '9999'), to_char(0, '9999'), to_char(0, 'FM999');
SELECT to_char(1234567, 'FM0000'), to_char(-1234567, '999'), to_char(42, '990999'), to_char(42::int8, 'fm00000'), to_char(42, '');
SELECT to_char(1234567, '9,999,999'), to_char(1234, '9G999G999'), to_char(1234, 'FM9,999,999'), to_char(12, '0,000');
SELECT to_char(12.345, '999.99'), to_char(0.5, '999.99'), to_char(0.5, '990.00'), to_char(0, '9.99'), to_char(-0.5, '9.99'), to_char(99.999, '99.99');
SELECT to_char(12.5, 'FM999.999'), to_char(12, 'FM999.99'), to_char(12, 'FM999.00'), to_char(0, 'FM9.99'), to_char(0.5::float8, 'FM0D00');
SELECT to_char(12, 'S9999'), to_char(-12, 'S0000'), to_char(12, '9999S'), to_char(-12, '999MI'), to_char(12, 'FM999MI'), to_char(-12, 'MI999');
SELECT to_char(42, '"INV-"FM0000'), to_char(123456, 'FM000-000'), to_char(123456, '000 000'), to_char(1994, 'FMRN'), to_char(4, 'rn'), to_char(0, 'RN');
SELECT to_char(1, '9.9.9');
SELECT pg_size_pretty(8192::int8), pg_size_pretty(10240::int8), pg_size_pretty(123456789::int8), pg_size_pretty(-5e12);
