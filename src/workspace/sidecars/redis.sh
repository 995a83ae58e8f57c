# shellcheck shell=bash
# Runs in the Redis sidecar; skerry-sidecar-data.c says what each verb does.
#
# A dump is Redis's own snapshot, which has functions and what modules keep, such as search indexes. It is loaded as a
# replica would: a second server reads it, and the real one takes that server's data in one step.
#
# BusyBox's shell must run it too, so it has no arrays, no here-strings and no regular expressions in tests.
set -euo pipefail
export LC_ALL=C

redis() { redis-cli -e --raw -p "${SKERRY_PORT:-6379}" "$@" </dev/null; }
lines() { printf '%s\n' "$1"; }
is_before_7() { [ "$(field server redis_version | cut -d . -f 1)" -lt 7 ]; }

fail() {
  lines "$1" >&2
  exit 1
}

# field SECTION NAME
field() { redis INFO "$1" | sed -n "s/^$2:\(.*\)\r/\1/p"; }

# A key that expires moves none of these. The count of changes starts again at each save, and FLUSHALL saves.
mark() {
  local info
  info=$(redis INFO all 2>&1) || fail "$info"
  lines "$info" | grep -oE \
    -e '^(run_id|rdb_changes_since_last_save|rdb_last_save_time|rdb_saves|evicted_keys):[0-9a-f]+' \
    -e '^cmdstat_(flushall|replicaof|slaveof):calls=[0-9]+' | sort
}

# Given a cursor, returns the next one and a line for each key on the way, and for each field of a hash that expires by
# itself. Values are read by type, since DUMP depends on how they happen to lie in memory.
describe_keys='
local function escape (text)
  return (text:gsub ("[^%w:._/@{}-]", function (byte) return string.format ("\\x%02x", byte:byte ()) end))
end
local function digest (parts, unordered)
  for i, part in ipairs (parts) do parts[i] = redis.sha1hex (part) end
  if unordered then table.sort (parts) end
  return redis.sha1hex (table.concat (parts))
end
-- Before Redis 7 the time is worked out, and its last digits differ from one call to the next.
local function expiry_of (key)
  local exact = redis.pcall ("PEXPIRETIME", key)
  if type (exact) == "number" then return math.max (exact, 0) end
  local left, now = redis.call ("PTTL", key), redis.call ("TIME")
  return left < 0 and 0 or math.ceil ((now[1] * 1000 + now[2] / 1000 + left) / 10000) * 10000
end
local found = redis.call ("SCAN", ARGV[1], "COUNT", 5000)
local lines = { found[1] }
for _, key in ipairs (found[2]) do
  local kind, expiry = redis.call ("TYPE", key).ok, expiry_of (key)
  local function add (time, value)
    lines[#lines + 1] = string.format ("%s %s %s %s %.0f", ARGV[2], escape (key), kind, value, time)
  end
  if kind == "string" then add (expiry, redis.sha1hex (redis.call ("GET", key)))
  elseif kind == "list" then add (expiry, digest (redis.call ("LRANGE", key, 0, -1)))
  elseif kind == "set" then add (expiry, digest (redis.call ("SMEMBERS", key), true))
  elseif kind == "zset" then add (expiry, digest (redis.call ("ZRANGE", key, 0, -1, "WITHSCORES")))
  elseif kind == "hash" then
    local all, lasting = redis.call ("HGETALL", key), {}
    for i = 1, #all, 2 do
      local pair = #all[i] .. " " .. all[i] .. all[i + 1]
      local time = redis.pcall ("HPEXPIRETIME", key, "FIELDS", 1, all[i])[1] or -1
      if time < 0 then lasting[#lasting + 1] = pair
      else add (expiry > 0 and math.min (expiry, time) or time, redis.sha1hex (pair)) end
    end
    if #lasting > 0 then add (expiry, digest (lasting, true)) end
  elseif kind ~= "none" then add (expiry, redis.sha1hex (redis.call ("DUMP", key)))
  end
end
return lines'

list_keys() {
  local databases database cursor reply evaluate=EVAL_RO
  ! is_before_7 || evaluate=EVAL
  databases=$(redis INFO keyspace | sed -n 's/^db\([0-9]*\):.*/\1/p')
  for database in $databases; do
    cursor=0
    while
      reply=$(redis -n "$database" "$evaluate" "$describe_keys" 0 "$cursor" "$database")
      lines "$reply" | tail -n +2
      cursor=$(lines "$reply" | sed -n 1p)
      [ "$cursor" != 0 ]
    do :; done
  done
}

list_indexes() {
  local names name
  # Without the search module there is no such command.
  names=$(redis FT._LIST 2>/dev/null) || return 0
  lines "$names" | while IFS= read -r name; do
    # The definition comes first, and statistics follow.
    [ -z "$name" ] || echo "index $name $(redis FT.INFO "$name" | sed '/^num_docs$/,$d' | sha1sum) 0"
  done
  # No command lists aliases or dictionaries, so each use of one that changes them counts.
  redis INFO commandstats | sed -nE 's/^cmdstat_(_?FT\._?(ALIAS|SYNUPDATE|DICTADD|DICTDEL)[^,]*),.*/\1 0/Ip'
}

# Waits for a load whose caller is gone, and removes what one that was killed has left. Sets $folder.
wait_for_load() {
  local data
  data=$(redis CONFIG GET dir | tail -n 1)
  folder=$data/skerry-restore
  exec 9<"$data"
  flock 9
  rm -rf "$folder"
}

summarize() {
  wait_for_load
  {
    list_keys
    list_indexes
    is_before_7 || echo "functions $(redis FUNCTION LIST WITHCODE | sort | sha1sum) 0"
  } | sort -u
}

dump() {
  # Redis would wait this long for more replicas before it starts.
  delay=$(redis CONFIG GET repl-diskless-sync-delay | tail -n 1)
  trap 'redis CONFIG SET repl-diskless-sync-delay "$delay" >/dev/null' EXIT
  redis CONFIG SET repl-diskless-sync-delay 0 >/dev/null
  # Through the disk it would count as a save, which moves the mark.
  ! is_before_7 || redis CONFIG SET repl-diskless-sync yes >/dev/null
  redis --rdb -
}

source_server() { env -u REDISCLI_AUTH redis-cli -e --raw -s "$folder/socket" "$@" </dev/null; }

# Starts a server with the dump, and with the modules of the real one, on a port that is free.
start_source() {
  local modules
  modules=$(redis MODULE LIST | sed -n '/^path$/{n;s/^./loadmodule &/p;}')
  lines "$modules" >"$folder/config"
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    redis-server "$folder/config" --dir "$folder" --bind 127.0.0.1 --port "$port" --unixsocket "$folder/socket" \
      --save '' --databases "$(redis CONFIG GET databases | tail -n 1)" --repl-diskless-sync-delay 0 \
      --loglevel warning </dev/null >"$folder/log" 2>&1 9<&- &
    server=$!
    disown 2>/dev/null || true
    while kill -0 "$server" 2>/dev/null; do
      [ "$(source_server PING 2>/dev/null)" != PONG ] || return 0
      sleep 0.05
    done
    grep -q 'Address already in use' "$folder/log" || break
  done
  fail "$(grep ' # ' "$folder/log" | grep -v WARNING | cut -d '#' -f 2- | head -n 2)"
}

clean_up() {
  [ -z "${following:-}" ] || redis REPLICAOF NO ONE >/dev/null || true
  [ -z "${server:-}" ] || kill -KILL "$server" 2>/dev/null || true
  rm -rf "$folder"
}

load() {
  wait_for_load
  trap clean_up EXIT
  mkdir "$folder"
  cat >"$folder/dump.rdb"
  start_source

  following=yes
  redis REPLICAOF 127.0.0.1 "$port" >/dev/null
  until [ "$(field replication master_link_status)" = up ]; do
    # A second attempt means that the first failed.
    source_server INFO stats | grep 'sync_full:[01][^0-9]' >/dev/null ||
      fail 'Redis could not take the data. See its log.'
    sleep 0.05
  done
  redis REPLICAOF NO ONE >/dev/null
  following=

  # Until its log has been written afresh, a restart would bring the old data back.
  while redis INFO persistence | grep -E 'aof_rewrite_(in_progress|scheduled):1' >/dev/null; do sleep 0.05; done
  [ "$(field persistence aof_last_bgrewrite_status)" = ok ] || fail 'Redis could not save the data. See its log.'
}

# That format is the commands that make each key again. Past $1 bytes it may stop.
dump_old() {
  redis EVAL '
local escapes, lines, size, db = {}, {}, 0, 0
for byte = 0, 255 do escapes[string.char(byte)] = string.format([[\x%02x]], byte) end
local function quote(text) return [["]] .. text:gsub("[^0-9A-Za-z :._/@-]", escapes) .. [["]] end
while redis.pcall("SELECT", db).ok do
  local keys = redis.call("KEYS", "*")
  table.sort(keys)
  if #keys > 0 then lines[#lines + 1] = "SELECT " .. db end
  for _, key in ipairs(keys) do
    local value, expiry = redis.call("DUMP", key), redis.call("PEXPIRETIME", key)
    if value then
      lines[#lines + 1] = string.format("RESTORE %s %.0f ", quote(key), math.max(expiry, 0))
        .. quote(value) .. " ABSTTL"
      size = size + #lines[#lines]
    end
    if size > tonumber(ARGV[1]) then return lines end
  end
  db = db + 1
end
return lines' 0 "$1"
}

load_old() {
  local replies problem
  replies=$(redis-cli --raw)
  problem=$(lines "$replies" | grep -vxE 'OK|QUEUED|') || return 0
  fail "$(lines "$problem" | sed -n 1p)"
}

case $1 in
  mark) mark ;;
  summarize) summarize ;;
  dump) dump ;;
  load) load ;;
  dump-old) dump_old "$2" ;;
  load-old) load_old ;;
esac
