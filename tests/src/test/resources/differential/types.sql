-- Reading, writing and casting values.
SELECT 't'::bool, ' YES '::bool, 'of'::bool, '0'::bool, true::text, true::int, 2::bool;
SELECT 'o'::bool;
SELECT ' 12 '::int2, '+7'::int4, '-9223372036854775808'::int8, '1_000'::int, '0x1F'::int, '0o17'::int, '-0b101'::int;
SELECT '32768'::int2;
SELECT '9223372036854775808'::int8;
SELECT '1.5'::int;
SELECT ''::int;
SELECT '1__0'::int;
SELECT '١'::int;
SELECT 32768::int2;
SELECT 2147483648::int4;
SELECT '-1'::oid, (-1)::oid, 4294967295::oid::int4, 4294967295::oid::int8;
SELECT 4294967296::oid;
SELECT 1.5::int, 2.5::int, (-2.5)::int, 2.5::float8::int, 3.5::float8::int;
SELECT 1e19::int8;
SELECT 'NaN'::float8::int;
SELECT 0.1::float8, 1e15::float8, 1e14::float8, 1e-4::float8, 1e-5::float8, 2e22::float8, 100::float8, 0::float8;
SELECT 0.1::float4, 1e6::float4, 123456::float4, 0.1::float4::float8, 1.1::float4::numeric, (1 / 3.0)::float8::numeric;
SELECT 'nan'::float8, '-inf'::float8, 'Infinity'::float4, 'nan'::float8 = 'nan', 'nan'::float8 > 'inf';
SELECT '1e400'::float8;
SELECT '1e40'::float4;
SELECT '1d'::float8;
SELECT 1e300::float8::float4;
SELECT '1.50'::numeric, '1e3'::numeric, '1e-3'::numeric, '.5'::numeric, '5.'::numeric, ' -0.0 '::numeric;
SELECT '1e'::numeric;
SELECT '1e999999999'::numeric;
SELECT 1.005::numeric(5, 2), 12::numeric(5, 2), 1234::numeric(2, -2), 0.5::numeric(1), 0::numeric(2, 2);
SELECT 1000::numeric(5, 2);
SELECT 1::numeric(0);
SELECT 'abcdef'::varchar(3), 'ab'::char(4), 'ab'::char, 'ab'::"char", 'ab'::char(4) || '|', 'ab'::char(4) = 'ab', length('ab'::char(4));
SELECT 'a'::varchar(0);
SELECT 1::text(3);
SELECT 65::"char", 'A'::"char"::int, ''::"char", 'x'::name::text, 12::name;
SELECT '\x00ff'::bytea, 'a\\b\001'::bytea, length('abc'::bytea);
SELECT 'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid, '10.0.0.1'::inet, '0:0:0:0:0:0:0:1'::inet;
SELECT 'example.invalid'::inet;
SELECT true::int8;
SELECT now()::int;

-- Arrays and records.
SELECT '{}'::int[], '{1, 2 ,NULL}'::int8[], '{a b," c ",null,"null","",\,,"\""}'::text[], '{1,2}'::int[]::text[], '{1,2}'::text[]::int2[];
SELECT '{1,2'::int[];
SELECT '{1,,2}'::int[];
SELECT '{1}x'::int[];
SELECT '{a}'::int[];
SELECT '23 25'::oidvector, ('23 25'::oidvector)[0] AS first, array_lower('1 2'::int2vector, 1), 25 = ANY ('23 25'::oidvector);
SELECT ROW(1, 'a b'::text, NULL::int, ''::text, 'q"\'::text), ARRAY[ROW(1, 2)], ROW(ARRAY[1, 2]);
SELECT '(1,2)'::record;

-- Dates and times.
SET TimeZone = 'Europe/Berlin';
SELECT '2024-02-29'::date, '20240229'::date, '2024-2-9 10:00'::date, 'epoch'::timestamp, '10:05'::time, '10:05:01.50'::time;
SELECT '2023-02-29'::date;
SELECT 'soon'::date;
SELECT '2024-01-01 25:00'::timestamp;
SELECT '2024-07-01 12:00'::timestamptz, '2024-07-01T12:00:00Z'::timestamptz, '2024-01-01 12:00:00.1234567+05:30'::timestamptz;
SELECT '2024-01-01 12:00 America/New_York'::timestamptz, '2024-01-01 12:00 utc'::timestamptz, '2024-01-01 12:00-08'::timestamp;
SELECT '2024-10-27 02:30'::timestamptz, '2024-03-31 02:30'::timestamptz, 'infinity'::timestamptz, 'infinity'::timestamptz > now();
SELECT '2024-01-01 12:00 Mars/Olympus'::timestamptz;
SELECT '2024-07-01'::date::timestamptz, '2024-06-30 23:30Z'::timestamptz::date, '2024-06-30 23:30Z'::timestamptz::timestamp;
SELECT '2024-01-01 10:00:00.5678'::timestamp(2), '2024-01-01 10:00:00.5'::timestamptz(0), 'today'::date = current_date;
SELECT '1 year 2 months 3 days 4:05:06.5'::interval, '90 min'::interval, '1.5 days'::interval, '1.5 mons'::interval, '0'::interval;
SELECT '-1 day +2 hours'::interval, '1 day 2 hours ago'::interval, '1h30m'::interval, '2 weeks'::interval, '30'::interval, '-00:00:01'::interval;
SELECT '1 day'::interval = '24 hours', '1 mon'::interval > '29 days';
SELECT '3 parsecs'::interval;
RESET TimeZone;

-- Names of objects.
SELECT 'int'::regtype, 'character varying(3)[]'::regtype, '"char"'::regtype, 'pg_catalog.int8'::regtype::oid, 1184::regtype, 0::regtype, 999999::regtype;
SELECT 'absent'::regtype;
SELECT 'pg_class'::regclass::oid, 1259::regclass, 'information_schema.sequences'::regclass, 'PG_CATALOG."pg_type"'::regclass;
SELECT 'pg_catalog'::regnamespace::oid, 2200::regnamespace, 'array_in'::regproc, 'lpad(text, int)'::regprocedure;
SELECT 'absent'::regnamespace;
SELECT 'absent'::regrole;
SELECT 'absent'::regproc;
SELECT 'lpad'::regproc;
SELECT to_regclass('absent'), to_regclass('absent.absent'), to_regtype('hstore'), to_regnamespace('absent'), to_regrole('absent'), to_regproc('lpad'), to_regclass('a b');
SELECT pg_typeof(1), pg_typeof(1.0), pg_typeof(NULL::text[]), pg_typeof(now()), format_type(1043, NULL), format_type(0, NULL), format_type(999999, -1), format_type(NULL, 1);
