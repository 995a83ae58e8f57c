# shellcheck shell=bash
# Runs in the Postgres sidecar; skerry-sidecar-data.c says what each verb does.
#
# A dump is a psql script. It builds every database under a scratch name, and its last statement commits the one
# transaction that swaps the names and sets the roles. So a dump that is cut short, or that fails, changes nothing.
set -euo pipefail

user=${POSTGRES_USER:-postgres}
export PGUSER=$user PGPASSWORD=${POSTGRES_PASSWORD:-} PGAPPNAME=skerry-data PGCLIENTENCODING=UTF8
unset PGHOST
# Debian's wrappers in /usr/bin take longer to start than the programs take to run.
PATH=/usr/lib/postgresql/${PG_MAJOR:-17}/bin:$PATH
read -r major <"$PGDATA/PG_VERSION"

# since VERSION TEXT [OTHER]: prints TEXT for that version of the server and later ones, and else OTHER.
since() { if ((${major%.*} >= $1)); then printf %s "$2"; else printf %s "${3:-}"; fi; }

# The agent can give any role or database settings of its own, which must not apply here.
PGOPTIONS="-c statement_timeout=0 -c lock_timeout=0 -c idle_in_transaction_session_timeout=0 -c role=none
  -c default_transaction_read_only=off -c search_path=pg_catalog -c client_min_messages=error
  -c standard_conforming_strings=on -c TimeZone=UTC -c DateStyle=ISO $(since 14 '-c idle_session_timeout=0')
  $(since 17 '-c transaction_timeout=0 -c event_triggers=off')"
export PGOPTIONS

scratch="'^skerry_((staged|replaced)_[0-9a-f]{32}|control|copy|restored|replaced)\$'"
# A role that a dump needs is made under its own name, and has this comment until the dump commits.
staged="'Made by Skerry for a restore that is under way'"
is_scratch_role="(rolname ~ $scratch OR shobj_description (oid, 'pg_authid') IS NOT DISTINCT FROM $staged)"
# A limit of -2 marks a database that is half dropped.
is_held_database="datname <> 'template0' AND datname !~ $scratch AND datconnlimit <> -2"
# A URI can name any database on one line.
uri="'postgresql:///' || regexp_replace (encode (convert_to (datname, 'UTF8'), 'hex'), '..', '%\\&', 'g')"

sql() { psql -XAtq -v ON_ERROR_STOP=1 "$@"; }

# Sets PGDATABASE to one that the agent has not dropped.
connect() {
  for PGDATABASE in postgres template1 "${POSTGRES_DB:-$user}"; do
    export PGDATABASE
    sql -c '' 2>/dev/null && return
  done
  sql -c ''
}

# Ends what an earlier call still has running, since nobody waits for that any more, and waits for its clean-up.
take_over() {
  exec 9<"$PGDATA"
  flock -n 9 && return
  sql -o /dev/null -c "SELECT pg_terminate_backend (pid) FROM pg_stat_activity
                       WHERE application_name = '$PGAPPNAME' AND pid <> pg_backend_pid ()"
  flock 9
}

drop_scratch() {
  sql <<SQL
SELECT format ('DROP DATABASE %I WITH (FORCE)', datname) FROM pg_database WHERE datname ~ $scratch \gexec
SELECT format ('DROP OWNED BY %1\$I; DROP ROLE %1\$I', rolname) FROM pg_authid WHERE $is_scratch_role \gexec
SQL
}

# Every commit changes the snapshot. Sequences move without one, so each database is asked for those.
mark() {
  sql <<SQL | sql | sha256sum
SELECT 'SELECT pg_postmaster_start_time (), pg_current_snapshot ();';
SELECT '\connect ' || $uri || E'\nSELECT schemaname, sequencename, last_value FROM pg_sequences ORDER BY 1, 2;'
  FROM pg_database WHERE $is_held_database AND datallowconn ORDER BY datname;
SQL
}

memberships="\
SELECT format ('INSERT INTO pg_auth_members VALUES (pg_nextoid (''pg_auth_members'', ''oid'','
               ' ''pg_auth_members_oid_index''), %L::regrole, %L::regrole, %L::regrole, %L, %L, %L);',
               roleid::regrole, member::regrole, grantor::regrole, admin_option, inherit_option, set_option)
  FROM pg_auth_members ORDER BY 1;
SELECT 'INSERT INTO pg_shdepend SELECT 0, tableoid, oid, 0, ''pg_authid''::regclass, grantor, ''a'''
       ' FROM pg_auth_members WHERE grantor >= 16384;';"
# There the grantor means nothing, and may have been dropped.
memberships_before_16="\
SELECT format ('INSERT INTO pg_auth_members VALUES (%L::regrole, %L::regrole, 10, %L);', roleid::regrole,
               member::regrole, admin_option) FROM pg_auth_members ORDER BY 1;"

# Prints the dump, with a line that starts with $1 in place of each database's contents. It has no OID and no time in
# it, so equal data gives equal dumps.
outline() {
  local provider locale parameters
  provider=$(since 15 datlocprovider "''")
  locale=$(since 17 datlocale "$(since 15 daticulocale NULL)")
  parameters=$(since 15 pg_parameter_acl "(SELECT ''::text AS parname, NULL::aclitem[] AS paracl) AS absent")
  sql <<SQL
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT format ('SELECT format (''CREATE ROLE %%1\$I; COMMENT ON ROLE %%1\$I IS %%2\$L'', %1\$L, %2\$L)'
               ' WHERE NOT EXISTS (SELECT FROM pg_authid WHERE rolname = %1\$L) \gexec', rolname, $staged)
  FROM pg_authid WHERE rolname !~ '^pg_' AND NOT $is_scratch_role ORDER BY rolname;
SELECT 'CREATE DATABASE skerry_control TEMPLATE template0;';
SELECT format (E'\n-- Database %s\n\\\\connect skerry_control\n', to_json (datname))
       || format ('CREATE DATABASE skerry_staged_%s TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L',
                  md5 (datname), pg_encoding_to_char (encoding), datcollate, datctype)
       || CASE $provider WHEN 'i' THEN format (' LOCALE_PROVIDER icu ICU_LOCALE %L', $locale)
                         WHEN 'b' THEN format (' LOCALE_PROVIDER builtin BUILTIN_LOCALE %L', $locale)
                         WHEN 'c' THEN ' LOCALE_PROVIDER libc' ELSE '' END
       || coalesce (' ICU_RULES ' || quote_literal ($(since 16 daticurules NULL::text)), '')
       || format (E' TABLESPACE %I;\n', (SELECT spcname FROM pg_tablespace WHERE oid = dattablespace))
       || format (E'\\\\connect skerry_staged_%s\n$1 %s %s', md5 (datname), datallowconn, $uri)
  FROM pg_database WHERE $is_held_database ORDER BY datname;

SELECT \$text\$
\connect skerry_control
BEGIN;
-- Clients that reconnect at once wait for this lock until the names have changed.
LOCK TABLE pg_database IN ACCESS EXCLUSIVE MODE;
-- One that is half connected holds a lock that the renaming needs. It is ended here, or else it loses the deadlock.
SET deadlock_timeout = '20s';
SELECT pg_terminate_backend (pid) FROM pg_stat_activity WHERE datname <> 'skerry_control';
SELECT pg_terminate_backend (pid) FROM pg_locks WHERE classid = 'pg_database'::regclass AND pid <> pg_backend_pid ();
UPDATE pg_database SET datistemplate = false WHERE datname <> 'template0';
SELECT format ('ALTER DATABASE %I RENAME TO skerry_replaced_%s', datname, md5 (oid::text))
  FROM pg_database WHERE datname <> 'template0' AND datname !~ $scratch \gexec
SELECT format ('REVOKE ALL ON PARAMETER %s FROM %s CASCADE', parname, coalesce (nullif (grantee, 0)::regrole::text,
               'PUBLIC')) FROM $parameters, aclexplode (paracl) WHERE grantee <> 10 \gexec
DELETE FROM pg_db_role_setting;
DELETE FROM pg_auth_members;
DELETE FROM pg_shdepend WHERE classid = 'pg_auth_members'::regclass;\$text\$;

SELECT format ('UPDATE pg_authid SET rolname = ''skerry_replaced_'' || md5 (oid::text), rolcanlogin = false'
               ' WHERE rolname !~ ''^pg_'' AND rolname <> ALL (%L);', array_agg (rolname ORDER BY rolname))
  FROM pg_authid WHERE rolname !~ '^pg_' AND NOT $is_scratch_role;
SELECT format (E'UPDATE pg_authid SET rolsuper = %L, rolinherit = %L, rolcreaterole = %L, rolcreatedb = %L,'
               ' rolcanlogin = %L, rolreplication = %L, rolbypassrls = %L, rolconnlimit = %L, rolpassword = %L,'
               ' rolvaliduntil = %L WHERE rolname = %L;\nCOMMENT ON ROLE %I IS %L;',
               rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolbypassrls,
               rolconnlimit, rolpassword, rolvaliduntil, rolname, rolname, shobj_description (oid, 'pg_authid'))
  FROM pg_authid WHERE rolname !~ '^pg_' AND NOT $is_scratch_role ORDER BY rolname;
-- As rows, since GRANT would need each grantor to get its own rights first.
$(since 16 "$memberships" "$memberships_before_16")
SELECT format ('GRANT %s ON PARAMETER %s TO %s%s;', privilege_type, parname,
               coalesce (nullif (grantee, 0)::regrole::text, 'PUBLIC'),
               CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
  FROM $parameters, aclexplode (paracl) WHERE grantee <> 10 ORDER BY 1;

-- The grants record which roles the database depends on, and the update then sets the exact list.
SELECT format (E'ALTER DATABASE skerry_staged_%s RENAME TO %I;\n', md5 (datname), datname)
       || format (E'ALTER DATABASE %I OWNER TO %s;\n', datname, datdba::regrole)
       || format (E'COMMENT ON DATABASE %I IS %L;\n', datname, shobj_description (oid, 'pg_database'))
       || coalesce ((SELECT string_agg (DISTINCT format (E'GRANT CONNECT ON DATABASE %I TO %s;\n', datname,
                                                         grantee::regrole), '')
                       FROM aclexplode (datacl) WHERE grantee <> 0), '')
       || format ('UPDATE pg_database SET datacl = %L, datistemplate = %L, datallowconn = %L, datconnlimit = %L'
                  ' WHERE datname = %L;', datacl, datistemplate, datallowconn, datconnlimit, datname)
  FROM pg_database WHERE $is_held_database ORDER BY datname;
SELECT format ('INSERT INTO pg_db_role_setting VALUES (coalesce ((SELECT oid FROM pg_database WHERE datname = %L), 0),'
               ' %L::regrole, %L);', datname, setrole::regrole, setconfig)
  FROM pg_db_role_setting LEFT JOIN pg_database ON oid = setdatabase
  WHERE setdatabase = 0 OR $is_held_database ORDER BY 1;
SELECT 'COMMIT;';
SQL
}

# Without a fixed key, no two dumps would be equal.
dump_database() {
  local key=()
  [[ $(pg_dump --help) != *restrict-key* ]] || key=(--restrict-key=skerry)
  pg_dump "${key[@]}" --lock-wait-timeout=20s --dbname="$1"
}

# A database that allows no connections can still be copied.
dump_closed_database() {
  local name=${1#postgresql:///}
  sql <<SQL
SELECT format ('CREATE DATABASE skerry_copy TEMPLATE %I', convert_from ('\x${name//%/}', 'UTF8')) \gexec
SQL
  dump_database skerry_copy
  drop_scratch
}

dump() {
  local placeholder=contents-${SRANDOM:-$RANDOM$RANDOM}${SRANDOM:-$RANDOM$RANDOM} text line
  text=$(outline "$placeholder")
  while IFS= read -r line; do
    case $line in
      "$placeholder t "*) dump_database "${line##* }" ;;
      "$placeholder f "*) dump_closed_database "${line##* }" ;;
      *) printf '%s\n' "$line" ;;
    esac </dev/null
  done <<<"$text"
}

# What could not be dropped is in no dump, and the next call tries again.
clean_up() { (connect && drop_scratch) </dev/null 2>/dev/null || true; }

connect </dev/null
case $1 in
  mark) mark ;;
  dump)
    take_over
    clean_up
    dump
    ;;
  load)
    take_over </dev/null
    clean_up
    trap clean_up EXIT
    sql -o /dev/null
    ;;
  dump-old)
    # That format has the one database, and is empty if it was dropped.
    unset PGOPTIONS PGCLIENTENCODING
    found=$(sql -c "SELECT 1 FROM pg_database WHERE datname = 'sandbox'")
    [ -z "$found" ] || dump_database sandbox
    ;;
esac
