SELECT name, current_value, initial_value, increment, max_value, block_size FROM create_sequence('tenant-a/invoices', initial_value => 100, max_value => 9999, block_size => 1);
> tenant-a/invoices | 100 | 100 | 1 | 9999 | 1
SELECT nextval('tenant-a/invoices');
> 101
SELECT name FROM create_sequence('tenant-a/invoices');
> ERROR 42P07: relation "tenant-a/invoices" already exists
SELECT current_value FROM create_sequence('tenant-a/invoices', if_not_exists => true);
> NOTICE 42P07: relation "tenant-a/invoices" already exists, skipping
> 101
SELECT initial_value, min_value FROM create_sequence('low', initial_value => -10, increment => 5);
> -10 | -5
SELECT initial_value, max_value FROM create_sequence('down', initial_value => 10, increment => -2);
> 10 | 8
SELECT nextval('low'), nextval('down');
> -5 | 8
SELECT name FROM create_sequence('bad', block_size => 0);
> ERROR 22023: BLOCK SIZE (0) must be greater than zero
SELECT name FROM create_sequence('bad', initial_value => 9223372036854775807);
> ERROR 22003: value "9223372036854775808" is out of range for type bigint

-- Names that two tenants could share by accident.
SELECT name FROM create_sequence('Acme');
> ERROR 42602: sequence name "Acme" needs quotes
> DETAIL: In an unquoted name, upper case is folded, whitespace is trimmed and digits are read as an OID.
> HINT: Pass the name through quote_ident(), here and wherever it is used.
SELECT name FROM create_sequence('acme ');
> ERROR 42602: sequence name "acme " needs quotes
> DETAIL: In an unquoted name, upper case is folded, whitespace is trimmed and digits are read as an OID.
> HINT: Pass the name through quote_ident(), here and wherever it is used.
SELECT name FROM create_sequence('123');
> ERROR 42602: sequence name "123" needs quotes
> DETAIL: In an unquoted name, upper case is folded, whitespace is trimmed and digits are read as an OID.
> HINT: Pass the name through quote_ident(), here and wherever it is used.
SELECT name FROM create_sequence(quote_ident('Acme 123'));
> Acme 123
SELECT name FROM create_sequence(repeat('n', 256));
> ERROR 42622: name is too long
> DETAIL: A name has at most 255 bytes.
SELECT length(name) FROM create_sequence(repeat('n', 255));
> 255

CREATE SEQUENCE s;
SELECT nextval('s');
> 1
SELECT current_value, incarnation FROM update_sequence('s', max_value => 500);
> 1 | 2
SELECT current_value, increment, initial_value FROM update_sequence('s', current_value => 50, increment => 10);
> 50 | 10 | 0
SELECT nextval('s');
> 60
SELECT current_value, initial_value FROM update_sequence('s', initial_value => 7);
> 60 | 7
SELECT current_value FROM update_sequence('s', current_value => 0, increment => 1);
> 0
SELECT nextval('s');
> 1
SELECT max_value, block_size FROM update_sequence('s', remove_max_value => true, block_size => 5);
> NULL | 5
SELECT block_size FROM update_sequence('s', remove_block_size => true);
> NULL
SELECT name FROM update_sequence('s', increment => 0);
> ERROR 22023: INCREMENT must not be zero
SELECT name FROM update_sequence('s', current_value => -5);
> ERROR 22023: current_value (-5) is outside the bounds of the sequence (1..9223372036854775807)
SELECT name FROM update_sequence('s', current_value => 20, max_value => 10);
> ERROR 22023: current_value (20) is outside the bounds of the sequence (1..10)
SELECT name FROM update_sequence('s', max_value => 10, remove_max_value => true);
> ERROR 22023: max_value and remove_max_value cannot both be given
SELECT name FROM update_sequence('absent', increment => 2);
> ERROR 42P01: relation "absent" does not exist

-- update_sequence commits immediately; the other two are part of the transaction.
BEGIN;
SELECT current_value FROM update_sequence('s', current_value => 70);
> 70
SELECT name, drop_sequence('low') FROM create_sequence('brief');
> brief | t
ROLLBACK;
SELECT nextval('s'), nextval('low'), to_regclass('brief');
> 71 | 0 | NULL
SELECT drop_sequence('s'), drop_sequence('s', if_exists => true);
> NOTICE 00000: sequence "s" does not exist, skipping
> t | f
SELECT drop_sequence('s');
> ERROR 42P01: sequence "s" does not exist
