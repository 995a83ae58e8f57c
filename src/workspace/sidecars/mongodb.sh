# shellcheck shell=bash
# Runs in a MongoDB sidecar; skerry-sidecar-data.c says what each verb does.
#
# A dump is an archive of mongodump's. It cannot be loaded in a transaction. So it is first received whole, and if it
# then fails, what was there is loaded again.
set -euo pipefail
export LC_ALL=C

# Images before version 6 have only the older shell.
shell=$(command -v mongosh || command -v mongo)
login=(--host=127.0.0.1 "--port=${SKERRY_PORT:-27017}")
if [ -n "${MONGO_INITDB_ROOT_USERNAME:-}" ]; then
  login+=("--username=$MONGO_INITDB_ROOT_USERNAME" "--password=${MONGO_INITDB_ROOT_PASSWORD:-}")
  login+=(--authenticationDatabase=admin)
fi

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# The shell would keep a log of each run in the data folder, which is its home.
evaluate() {
  local home status=0
  home=$(mktemp -d)
  HOME=$home DO_NOT_TRACK=1 "$shell" "${login[@]}" --quiet --norc admin --eval "
    const databases = () => db.adminCommand({listDatabases: 1, nameOnly: true}).databases.map(found => found.name)
      .filter(name => !['admin', 'config', 'local'].includes(name)).map(name => db.getSiblingDB(name));
    const text = value => typeof EJSON == 'undefined' ? tojsononeline(value) : EJSON.stringify(value);
    $1; void 0" </dev/null || status=$?
  rm -rf "$home"
  return "$status"
}

# The counts of the commands that write start over with the server. An aggregation writes with its last stage.
mark() {
  cut -d ' ' -f 22 /proc/1/stat
  evaluate '
    const metrics = db.serverStatus().metrics, stages = metrics.aggStageCounters || {};
    const writes = /^(apply|bulk|clone|collMod|commit|convert|create|delete|drop|findAnd|grant|insert|mapR|rename|revoke|update)/;
    for (const name of Object.keys(metrics.commands).sort())
      if (writes.test(name)) print(name + " " + metrics.commands[name].total);
    print(text([stages["\x24out"], stages["\x24merge"]]))' | sha256sum
}

summarize() {
  evaluate '
    const byName = (a, b) => a.name < b.name ? -1 : 1;
    for (const database of databases()) {
      const hashes = database.runCommand({dbHash: 1}).collections;
      for (const info of database.getCollectionInfos()) {
        const name = text(database.getName() + "." + info.name), collection = database.getCollection(info.name);
        if (info.name == "system.views" || info.name == "system.profile") continue;
        print(name + " options " + text(info.options) + " 0");
        if (info.type != "collection") continue;
        print(name + " documents " + collection.countDocuments({}) + " " + hashes[info.name] + " 0");
        for (const index of collection.getIndexes().sort(byName))
          print(name + " index " + text(Object.entries(index).filter(([key]) => key != "ns").sort()) + " 0");
      }
    }
    db.getCollection("system.users").find().forEach(user => print("user " + text([user._id, user.roles]) + " 0"))' |
    sort
}

# The tools report their progress where errors go, so only the end of that is of use.
run_tool() {
  local log
  { log=$("$@" "${login[@]}" 2>&1 >&3); } 3>&1 || fail "$(tail -n 2 <<<"$log")"
}

dump() { run_tool mongodump --archive --numParallelCollections=1; }

apply() {
  evaluate 'for (const database of databases()) database.dropDatabase()' >&2 &&
    (run_tool mongorestore --archive="$1" --drop --stopOnError --bypassDocumentValidation --nsExclude='config.*')
}

load() {
  # It goes on to its end when its caller has gone.
  trap '' HUP PIPE
  folder=${TMPDIR:-/tmp}/skerry-restore
  exec 9<"${folder%/*}"
  flock 9
  trap 'rm -rf "$folder"' EXIT
  mkdir -p "$folder"
  cat >"$folder/wanted"
  [ "$(stat -c %s "$folder/wanted")" = "$1" ] || fail 'The dump was cut short.'
  dump >"$folder/present" </dev/null
  apply "$folder/wanted" && return
  apply "$folder/present"
  exit 1
}

case $1 in
  mark) mark ;;
  summarize) summarize ;;
  dump) dump ;;
  load) load "$2" ;;
esac
