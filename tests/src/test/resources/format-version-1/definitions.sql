-- Lists all that populate.sql defined. definitions.txt is the output of commit 697a96d.
SELECT schema, name, data_type, initial_value, increment, min_value, max_value, cycle, block_size, ordered
FROM seqgate.sequences ORDER BY schema, name;
SELECT relname, pg_get_userbyid(relowner), relacl, obj_description(oid, 'pg_class')
FROM pg_class WHERE relkind = 'S' ORDER BY relname;
SELECT nspname, pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'shop';
SELECT rolname, rolconnlimit, extract(epoch FROM rolvaliduntil), rolconfig, pg_has_role(oid, 'readers', 'MEMBER')
FROM pg_roles WHERE rolname IN ('clerk', 'readers') ORDER BY rolname;
SELECT defaclobjtype, defaclacl FROM pg_default_acl;
SELECT current_setting('seqgate.key_retention'), current_setting('seqgate.block_size');
