# Bash completion for skerry. Commands and options come from its --help, and it never starts the service.
# shellcheck shell=bash

_skerry_words() {
  local prefix=${2-} IFS=$' \t\n'
  mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$1" -- "${current#"$prefix"}")
}

_skerry_paths() {
  compopt -o filenames 2>/dev/null
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$current")
}

_skerry_sandboxes() {
  # Another program may have named a container, and compgen -W would expand what the name holds.
  _skerry_words "$("$program" list --quiet --no-start 2>/dev/null | grep -E '^[[:alnum:]_.-]+$')"
}

_skerry_jobs() {
  _skerry_words "$("$program" jobs --quiet --no-start "$@" 2>/dev/null)"
}

_skerry_value() {
  local earlier_items=${current%"${current##*,}"}

  case $1 in
    --runtime) _skerry_words "node python dotnet go java ruby php rust zig" "$earlier_items" ;;
    --tool)
      _skerry_words "git git-lfs curl vim build-essential sqlite uv poetry pnpm yarn bun nvm gradle maven bundler composer
        jq gh unzip tree make zip ripgrep cmake" "$earlier_items"
      ;;
    --service) _skerry_words "postgres mysql mariadb mongodb redis chromium" "$earlier_items" ;;
    --resume | --stop) _skerry_sandboxes ;;
    --network) _skerry_words "guarded open offline" ;;
    --agent) _skerry_words "opencode-1 opencode-2" ;;
    --dollars | --tokens | --dollars-per-day | --tokens-per-day) _skerry_words none ;;
    --git-autocrlf) _skerry_words "true false input" ;;
    --profile | -p) _skerry_words "$("$program" profiles --quiet --no-start 2>/dev/null)" ;;
    --sandbox) _skerry_sandboxes ;;
    --kind) _skerry_words "bearer basic plain" ;;
    --project | --share | --share-writable | -C) _skerry_paths -d ;;
    --key-env) _skerry_words "$(compgen -e)" ;;
    --key-file | --hide | --let-in | --copy | --leave-out | --devcontainer-file | --file) _skerry_paths -f ;;
  esac
}

_skerry() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} options word last n_arguments=0
  COMPREPLY=()

  if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
    _skerry_words "$(LC_ALL=C "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p') --help --version"
    [[ $COMP_CWORD == 1 && (${#COMPREPLY[@]} == 0 || $current == [./~]*) ]] && _skerry_paths -d
    return 0
  fi

  # As "--name", or "--name=" for one that takes a value; likewise "-n".
  options=$(LC_ALL=C "$program" help "$command" 2>/dev/null |
    sed -nE 's/^  (-[a-z]), (--[a-z-]+)(=?).*/\1\3 \2\3/p; s/^  (--[a-z-]+=?).*/\1/p' | tr '\n' ' ')

  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=
  for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
    [[ $word == -* || $word == = || ${last-} == = || " $options" == *" ${last-}= "* ]] || ((++n_arguments))
    last=$word
  done

  if [[ " $options" == *" $previous= "* ]]; then
    _skerry_value "$previous"
  elif [[ $current == -* ]]; then
    _skerry_words "${options//=/}"
  else
    case $command in
      status | list | paused | price | serve | doctor | mcp | profiles | allow) ;;
      run) if ((n_arguments == 0)); then mapfile -t COMPREPLY < <(compgen -c -- "$current"); else _skerry_paths -f; fi ;;
      jobs)
        if ((n_arguments == 0)); then
          _skerry_words "list show cancel purge"
        elif [[ " ${COMP_WORDS[*]} " == *" cancel "* ]]; then
          _skerry_jobs --running
        elif [[ " ${COMP_WORDS[*]} " == *" show "* ]]; then
          _skerry_jobs
        fi
        ;;
      mcp-servers) ((n_arguments == 0)) && _skerry_words "list import add on off remove" ;;
      tokens) ((n_arguments == 0)) && _skerry_words "list add remove import" ;;
      cp) if ((n_arguments == 0)); then compopt -o nospace 2>/dev/null; _skerry_sandboxes; else _skerry_paths -f; fi ;;
      create) ((n_arguments == 0)) && _skerry_paths -d ;;
      start | stop | restart | delete) _skerry_sandboxes ;;
      *) ((n_arguments == 0)) && _skerry_sandboxes ;;
    esac
  fi
  return 0
}

complete -F _skerry skerry
