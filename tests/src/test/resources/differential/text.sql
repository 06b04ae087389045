SELECT 'a' || 'b', 'a' || 1, 1.50 || 'a', 'a' || true, 'a' || NULL, 'a'::name || 'b'::varchar, concat('a', NULL, 1, true), concat_ws('-', 1, NULL, 2), concat_ws(NULL, 1);
SELECT 'B' < 'a', 'a' < 'ab', 'z' < 'é', '｡' < '😀', 'a'::name = 'a'::text, 'a'::varchar = 'a'::"char";
SELECT length('añ😀'), octet_length('añ😀'), upper('aB1'), lower('Ab1'), initcap('hello wORLD-x1y'), reverse('a😀b'), ascii('😀'), ascii(''), chr(241), md5('a');
SELECT chr(0);
SELECT lpad('7', 3, '0'), lpad('1234', 3, '0'), lpad('a', 6, 'xy'), rpad('😀', 3, '.'), lpad('a', 3), lpad('a', 3, ''), lpad('a', -1), repeat('ab', 2), repeat('a', -1);
SELECT lpad('a', 2147483647);
SELECT repeat('abc', 2147483647);
SELECT left('a😀c', 2), left('abc', -1), left('abc', 9), right('abc', 2), right('abc', -1), right('abc', -9);
SELECT substring('abcdef' FROM 2 FOR 3), substring('abcdef' FROM 0 FOR 3), substring('abcdef' FROM 5), substr('abc', -5, 2), substr('abc', 9), substr('abc', 2, 2147483647);
SELECT substr('abc', 1, -1);
SELECT position('c' IN 'a😀c'), strpos('abc', 'x'), strpos('abc', ''), overlay('abcdef' PLACING 'XY' FROM 2), overlay('abcdef' PLACING 'XY' FROM 2 FOR 4);
SELECT trim('  a '), trim(LEADING '0' FROM '00700'), trim(TRAILING '0' FROM '00700'), btrim('xyaxy', 'yx'), ltrim('  a '), rtrim(' a  ');
SELECT replace('a-b-c', '-', '--'), replace('abc', '', 'x'), translate('12345', '143', 'ax'), split_part('a/b/c', '/', 2), split_part('a/b/c', '/', -1), split_part('a', '/', 2);
SELECT split_part('a', '/', 0);
SELECT quote_ident('a_1'), quote_ident('A'), quote_ident('user'), quote_ident('name'), quote_ident('1a'), quote_ident('a"b'), quote_ident(''), quote_ident('é');
SELECT quote_literal('it''s'), quote_literal('a\b'), quote_literal(1), quote_nullable(NULL), quote_nullable(true);
SELECT format('%s-%I-%L-%%', 1, 'A b', 'c''d'), format('%2$s %1$s %s', 'a', 'b'), format('%5s|%-5s|', 'a', 'b'), format('%s%L', NULL, NULL), format('plain'), format(NULL);
SELECT format('%s %s', 1);
SELECT format('%d', 1);
SELECT format('%I', NULL);

-- Patterns.
SELECT 'abc' LIKE 'a%', 'abc' LIKE '_b_', 'abc' LIKE 'b%', 'a_c' LIKE 'a\_c', 'abc' LIKE 'a\_c', '' LIKE '%', 'a😀' LIKE 'a_', 'aXbXc' LIKE '%X%c', 'ab' LIKE '%a';
SELECT 'ABC' ILIKE 'a%', 'abc' NOT LIKE 'a%', 'abc' NOT ILIKE 'B%', 'a%' LIKE 'a#%' ESCAPE '#', 'a\b' LIKE 'a\b' ESCAPE '', 'a#' LIKE 'a##' ESCAPE '#';
SELECT 'ab' LIKE 'a\';
SELECT 'a' LIKE 'a' ESCAPE 'ab';
SELECT 'abc' SIMILAR TO '(a|b)%', 'abc' SIMILAR TO 'a', 'a.c' SIMILAR TO 'a.c', 'abc' SIMILAR TO 'a.c', 'a1' SIMILAR TO '_[0-9]+', starts_with('abc', 'ab');
SELECT 'abc' ~ 'b', 'abc' ~ '^b', 'abc' ~* '^A', 'abc' !~ 'c$', 'abc' !~* 'X', E'a\nb' ~ '^a.b$', E'a\n' ~ 'a$', '2024-01' ~ '^\d{4}-[[:digit:]]{2}$';
SELECT 'a' ~ '(';
SELECT 'a' ~ '((((a{255}){255}){255}){255})';
SELECT substring('INV-0042' FROM '\d+'), substring('INV-0042' FROM '(\w+)-'), substring('a' FROM 'b'), regexp_match('a=1', '(\w)=(\d)(x)?'), regexp_match('a', 'b'), regexp_like('A', 'a', 'i');
SELECT regexp_replace('a-b-c', '-', '+'), regexp_replace('a-b-c', '-', '+', 'g'), regexp_replace('123456', '(\d{3})(\d{3})', '\2/\1 \& \\'), regexp_replace('ab', 'x*', '-', 'g');
SELECT regexp_replace('a', 'a', 'b', 'z');

-- Arrays.
SELECT ARRAY[1] || ARRAY[2::int8], ARRAY[1] || 2, 0 || ARRAY[1], NULL::int[] || ARRAY[1], NULL::int[] || NULL::int[], array_append(NULL::int[], 1), array_prepend(0, '{1}'), array_cat('{a}'::text[], '{b}');
SELECT array_length(ARRAY[1, 2], 1), array_length('{}'::int[], 1), array_length(ARRAY[1], 2), array_upper(ARRAY[1, 2], 1), cardinality('{}'::int[]), array_ndims(ARRAY[1]);
SELECT array_position(ARRAY['a', 'b'], 'b'), array_position(ARRAY[1, NULL], NULL), array_position(ARRAY[1], 2), array_remove(ARRAY[1, 2, 1, NULL], 1);
SELECT ARRAY[1, 2] @> ARRAY[2], ARRAY[1] <@ ARRAY[2], ARRAY[1, 2] && ARRAY[2, 3], ARRAY[1, NULL] @> ARRAY[NULL::int], ARRAY[1, 2] < ARRAY[1, 2, 0], ARRAY[1, NULL] = ARRAY[1, NULL];
SELECT array_to_string(ARRAY[1, NULL, 3], ','), array_to_string(ARRAY[1, NULL], ',', '?'), string_to_array('a,,b', ','), string_to_array('', ','), num_nulls(1, NULL), num_nonnulls(1, NULL);
SELECT * FROM unnest(ARRAY['a', NULL]);
SELECT * FROM generate_subscripts(ARRAY[5, 6], 1);
