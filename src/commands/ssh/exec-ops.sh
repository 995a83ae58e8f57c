# shellcheck shell=sh
# What Skerry does on a plain SSH host, where it installs nothing. It is sent whole for each operation, and needs only
# what Linux, the BSDs and macOS all have. commands/skerry-exec-op.h says what the operations take and print.
#
# Arguments: OPERATION TRAILER MERGES FOLDER VARIABLES ARGUMENT…

operation=$1 trailer=$2 merges=$3 folder=$4 variables=$5
shift 5
state=${XDG_STATE_HOME:-$HOME/.local/state}/skerry
# Added to the offsets that name a spool's pieces, so that the names sort as the numbers do.
base=1000000000000000

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

nap() { sleep 0.1 || sleep 1; }

enter_folder() { mkdir -p -- "$folder" && cd -- "$folder" || exit 126; }

# TREE: the environment of a command. The name finds again what has left both its parent and its process group.
prepare() {
  enter_folder
  eval "$variables"
  export SKERRY_TREE="<$1>"
}

# PID: when it started, which tells it from a later process with that number. Nothing once it has ended.
birth() {
  if [ -r /proc/self/stat ]; then
    sed -n 's/.*) [^Z] //p' "/proc/$1/stat" | cut -d ' ' -f 19
  else
    ps -o lstart= -p "$1" | tr -d ' '
  fi
}

# TREE PID…: the living members of a process tree.
members() {
  grep -lsF "SKERRY_TREE=<$1>" /proc/[0-9]*/environ | cut -d / -f 3
  shift
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
  else
    ps -A -o pid= -o state= -o ppid= -o pgid=
  fi | awk -v roots="$*" '
    $2 !~ /^Z/ { parent[$1] = $3; group[$1] = $4 }
    END {
      for (n = split(roots, root); n > 0; n--) found[root[n]] = 1
      do {
        grew = 0
        for (pid in parent)
          if (!(pid in found) && (parent[pid] in found || group[pid] in found)) found[pid] = grew = 1
      } while (grew)
      for (pid in found) if (pid in parent) print pid
    }'
}

# TREE PID: with a second's notice.
# shellcheck disable=SC2086
end_tree() {
  left=$(members "$1" "$2")
  kill -TERM $left
  kill -CONT $left
  for _ in 0 1 2 3 4 5 6 7 8 9; do
    for pid in $left; do kill -0 "$pid" && nap && break; done
  done
  for _ in 0 1 2; do
    left=$(members "$1" "$2" $left)
    [ -n "$left" ] || break
    kill -KILL $left
    nap
  done
} 2>/dev/null

# TREE PID: ends a command's tree unless told that all went well, so also when Skerry or the connection goes away.
watchdog() { read -r _ || end_tree "$1" "$2"; }

run() {
  prepare "$tree"
  exec "$@"
}

read_file() {
  enter_folder
  [ ! -e "$1" ] || [ -f "$1" ] || fail "$1: Not a regular file"
  cat -- "$1"
}

write_file() {
  enter_folder
  [ ! -e "$1" ] || [ -f "$1" ] || fail "$1: Not a regular file"
  mkdir -p -- "$(dirname -- "$1")" && tee -- "$1" >/dev/null
}

# KEPT: stores its input in at most two pieces, of which the older has KEPT bytes or more. dd passes each read on at
# once and never reads ahead.
spool() {
  piece=$base older=none size=0
  while dd bs=65536 count=8 >>"out.$piece" && now=$(($(wc -c <"out.$piece"))) && [ "$now" -gt "$size" ]; do
    size=$now
    [ "$size" -ge "$1" ] || continue
    rm -f "out.$older"
    older=$piece piece=$((piece + size)) size=0
  done
  cat >/dev/null # A full disk must not stall the job.
  rm -f pipe
}

# ID REASON, in the job's folder. Once its supervisor is gone, its number may be another process's.
stop_job() {
  [ ! -e result ] || return 0
  [ -e reason ] || echo "$2" >reason
  end_tree "$1" "$(is_supervised && cat pid)"
}

# ID SECONDS
limit_time() {
  trap 'kill -KILL $!; exit' TERM
  sleep "$2" &
  wait
  trap '' TERM
  stop_job "$1" timeout
}

# KEPT ID SECONDS ARGUMENT…, in the job's folder.
supervise() {
  kept=$1 id=$2 seconds=$3
  shift 3
  spool "$kept" <pipe &
  (
    prepare "$id"
    ! command -v setsid >/dev/null || set -- setsid "$@"
    exec "$@"
  ) >pipe 2>&1 &
  job=$! timer=
  echo $job >pid
  if [ "$seconds" != 0 ]; then
    limit_time "$id" "$seconds" &
    timer=$!
  fi

  wait $job
  status=$? reason=$(cat reason || echo exited)
  [ "$reason" != timeout ] || status=124
  [ "$reason" = exited ] || end_tree "$id" $job
  kill "$timer"
  # What the job left in the background may hold its output open for ever.
  for _ in 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9; do [ ! -p pipe ] || nap; done
  echo "$reason $status $(date +%s)" >result.new && mv result.new result
}

start_job() {
  (umask 077 && mkdir -p "$state/jobs/$2") && cd "$state/jobs/$2" && mkfifo pipe || exit
  supervise "$@" </dev/null >/dev/null 2>&1 &
  echo "$! $(birth $! 2>/dev/null)" >supervisor
  while [ ! -s pid ] && kill -0 $! 2>/dev/null; do sleep 0.01 || sleep 1; done
}

is_supervised() { read -r pid born <supervisor && [ -n "$born" ] && [ "$(birth "$pid")" = "$born" ]; }

# Prints the output from $offset on, and moves that. After a gap, the caller has to ask anew.
print_news() {
  for piece in out.*; do
    [ "$piece" != 'out.*' ] || break
    start=$((${piece#out.} - base))
    [ "$start" -le "$offset" ] || exit 0
    {
      size=$(wc -c <"$piece") || exit 0
      [ $((start + size)) -gt "$offset" ] || continue
      tail -c +$((offset - start + 1)) | head -c $((start + size - offset)) || exit 0
    } <"$piece" || exit 0
    offset=$((start + size))
  done
}

# It gives up after a while, since it would not notice that nobody listens any more.
follow_job() {
  offset=$2 rounds=0
  exec 3>&2 2>/dev/null
  cd "$state/jobs/$1" || { echo "$offset" && echo lost >&3 && return; }
  set -- out.*
  [ ! -e "$1" ] || [ $((${1#out.} - base)) -le "$offset" ] || offset=$((${1#out.} - base))
  echo "$offset"
  while [ $((rounds += 1)) -le 60 ]; do
    ending=
    is_supervised || ending=$(cat result || echo lost)
    print_news
    [ -z "$ending" ] || { echo "$ending" >&3 && return; }
    sleep 0.3 || sleep 1
  done
}

cancel_job() { ! { cd "$state/jobs/$1" && is_supervised; } 2>/dev/null || stop_job "$1" cancelled || true; }

forget_job() { rm -rf "$state/jobs/$1"; }

# OWNER [MODE PATH]…, with the contents as the files 1, 2… of a tar archive. The host's own files are never replaced
# or removed: only those that the owner's list has, with the checksum that they were given. Prints a path that is taken.
copy_files() {
  list=$state/files/$1 number=0
  shift
  [ $# -gt 0 ] || [ -e "$list" ] || return 0
  umask 077
  mkdir -p "$list.$$" && cd "$list.$$" || exit
  trap 'rm -rf "$list.$$"' EXIT
  [ $# = 0 ] || tar -xmf - || exit
  touch "$list" wanted modes

  while [ $# -gt 0 ]; do
    number=$((number + 1))
    case $2 in '~'/*) path=$HOME${2#?} ;; *) path=$2 ;; esac
    printf '%s %s\n' "$(cksum <$number | tr ' \t' --)" "$path" >>wanted
    printf '%s %s\n' $number "$1" >>modes
    shift 2
  done

  grep -vxFf wanted "$list" | while read -r sum path; do
    [ ! -f "$path" ] || [ "$(cksum <"$path" | tr ' \t' --)" != "$sum" ] || rm -f "$path"
  done
  grep -xFf wanted "$list" >kept
  cat kept >"$list"

  while read -r sum path && read -r number mode <&4; do
    if [ ! -e "$path" ] && [ ! -L "$path" ]; then
      mkdir -p "${path%/*}/" && cp "$number" "$path" && printf '%s %s\n' "$sum" "$path" >>"$list" || exit
    elif ! grep -qxF "$sum $path" kept; then
      cmp -s "$number" "$path" && continue
      printf %s "$path" && exit
    fi
    chmod "$mode" "$path" || exit
  done <wanted 4<modes
  [ -s "$list" ] || rm -f "$list"
}

if [ -z "$trailer" ]; then
  "$operation" "$@"
  exit
fi

if [ "$operation" = run ]; then
  tree=$$-$(date +%s)
  echo "$tree $$"
  read -r _ || exit # Until the watchdog runs.
fi

# ssh would wait for whatever the operation left in the background, and has one exit status for itself and the
# operation.
# So a trailer on both streams tells of the end.
trap : TERM
exec 3>&2 2>/dev/null
(
  exec 2>&3 3>&-
  [ -z "$merges" ] || exec 2>&1
  "$operation" "$@"
)
status=$?
printf '\376%s%03d' "$trailer" $status
printf '\376%s%03d' "$trailer" $status >&3
