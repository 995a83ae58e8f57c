# shellcheck shell=bash
# Runs in a MySQL or MariaDB sidecar; skerry-sidecar-data.c says what each verb does.
#
# A dump is SQL for every database but the server's own, and for the tables of accounts. These servers cannot change a
# schema in a transaction. So a dump is first received whole, and if it then fails, what was there is loaded again.
set -euo pipefail
export LC_ALL=C MYSQL_PWD=${MARIADB_ROOT_PASSWORD:-${MYSQL_ROOT_PASSWORD:-}}
unset MYSQL_HOST

client=$(command -v mariadb || command -v mysql)
dumper=$(command -v mariadb-dump || command -v mysqldump)
login=(--user=root --protocol=socket --default-character-set=utf8mb4 --max-allowed-packet=1G)
held="schema_name NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"

sql() { "$client" "${login[@]}" --batch --raw --skip-column-names --binary-mode "$@"; }

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# The counts of the statements that write start over with the server. What an open transaction has written was counted
# already, but is in no dump yet.
mark() {
  local writes='alter|call|commit|create|delete|drop|grant|import|insert|load|rename|replace|revoke|set_password|truncate'
  cut -d ' ' -f 22 /proc/1/stat
  sql -e "SHOW GLOBAL STATUS WHERE variable_name REGEXP '^Com_($writes|update|xa_commit)';
          SELECT uuid () FROM information_schema.innodb_trx WHERE trx_rows_modified > 0" | sha256sum
}

# A view whose table was dropped cannot be dumped, and must not keep the rest from it.
run_dumper() {
  local options=(--force --single-transaction --order-by-primary --hex-blob --skip-comments) problems status=0
  [[ $("$dumper" --help) != *set-gtid-purged* ]] || options+=(--set-gtid-purged=OFF)
  { problems=$("$dumper" "${login[@]}" "${options[@]}" "$@" 2>&1 >&3) || status=$?; } 3>&1
  [ "$status" != 0 ] || return 0
  if [[ $problems != *1356* ]] || grep -qvE '1356|[Ww]arning|WARNING' <<<"$problems"; then fail "$problems"; fi
}

dump() {
  local found names
  found=$(sql -e "SELECT schema_name FROM information_schema.schemata WHERE $held ORDER BY 1")
  mapfile -t names <<<"$found"
  [ -z "$found" ] || run_dumper --routines --events --databases -- "${names[@]}"

  found=$(sql -e "SELECT table_name FROM information_schema.tables
                  WHERE table_schema = 'mysql' AND table_type = 'BASE TABLE' AND table_name IN ('user', 'global_priv',
                    'db', 'tables_priv', 'columns_priv', 'procs_priv', 'proxies_priv', 'roles_mapping', 'role_edges',
                    'default_roles', 'global_grants') ORDER BY 1")
  mapfile -t names <<<"$found"
  echo 'USE mysql;'
  printf 'DELETE FROM %s;\n' "${names[@]}"
  run_dumper --no-create-info --skip-add-locks --skip-disable-keys --skip-triggers mysql "${names[@]}"
  echo 'FLUSH PRIVILEGES;'
}

# set_globals NAME VALUE...
set_globals() { printf 'SET GLOBAL %s = %s;\n' "$@" | sql --force >/dev/null 2>&1 || true; }

# apply FILE [OPTION]. Other clients are ended, since their locks would hold this up.
apply() {
  sql -e "SELECT concat ('KILL ', id, ';') FROM information_schema.processlist
          WHERE id <> connection_id () AND user NOT IN ('system user', 'event_scheduler')" |
    sql --force >/dev/null 2>&1 || true
  {
    echo 'SET foreign_key_checks = 0;'
    sql -e "SELECT concat ('DROP DATABASE \`', replace (schema_name, '\`', '\`\`'), '\`;')
            FROM information_schema.schemata WHERE $held"
    cat "$1"
  } | sql "${@:2}" >/dev/null
}

load() {
  # It goes on to its end when its caller has gone.
  trap '' HUP PIPE
  folder=${TMPDIR:-/tmp}/skerry-restore
  exec 9<"${folder%/*}"
  ! command -v flock >/dev/null || flock 9
  trap 'rm -rf "$folder"' EXIT
  mkdir -p "$folder"
  cat >"$folder/wanted"
  [ "$(stat -c %s "$folder/wanted")" = "$1" ] || fail 'The dump was cut short.'
  dump >"$folder/present" </dev/null

  # A server can refuse its own dump: binary data is twice as long there, and a function may have been made under a
  # setting that a restart has taken back.
  usual=$(sql -e "SHOW GLOBAL VARIABLES
                  WHERE variable_name IN ('max_allowed_packet', 'log_bin_trust_function_creators')")
  mapfile -t settings <<<"${usual//$'\t'/$'\n'}"
  trap 'set_globals "${settings[@]}"; rm -rf "$folder"' EXIT
  set_globals max_allowed_packet 1073741824 log_bin_trust_function_creators ON

  apply "$folder/wanted" && return
  # The statement that failed may be in this dump too, and must not cost all that follows it.
  apply "$folder/present" --force
  exit 1
}

case $1 in
  mark) mark ;;
  dump) dump ;;
  load) load "$2" ;;
esac
