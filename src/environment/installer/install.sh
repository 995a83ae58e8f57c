#!/usr/bin/env bash
# Installs runtimes and tools while an image is built. They come from conda-forge through micromamba, or from npm.
#
#   install ID [VERSION]          install one
#   install --ask ID VERSION...   install nothing, and print what each would get
#   install --pick WANTED LENGTH  choose among the versions on the standard input
#
# Each has a folder of its own, and only its own programs are linked into the PATH. So the libraries and tools that
# conda-forge brings with it never shadow the system's, and nothing needs to be activated.
set -euo pipefail
shopt -s inherit_errexit nullglob

root=/opt/runtimes
bin=$root/bin
authorities=/etc/ssl/certs/ca-certificates.crt
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" /tmp/node-compile-cache /tmp/hsperfdata_root' EXIT
export npm_config_cache=$scratch/npm npm_config_update_notifier=false

fail() { echo "$*" >&2 && exit 1; }

fetch_micromamba() {
  local platform sum

  case $(uname -m) in
    x86_64) platform=linux-64 sum=8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd ;;
    aarch64) platform=linux-aarch64 sum=e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f ;;
    *) fail "conda-forge has no runtimes for this processor." ;;
  esac
  curl -fsSL --connect-timeout 15 -o "$scratch/micromamba.tar.bz2" \
    "https://conda.anaconda.org/conda-forge/$platform/micromamba-2.9.0-0.tar.bz2"
  sha256sum --check --quiet <<<"$sum  $scratch/micromamba.tar.bz2" >&2
  mkdir -p $root/micromamba
  tar -xjf "$scratch/micromamba.tar.bz2" --no-same-owner -C $root/micromamba bin/micromamba
}

mamba() {
  [ -x $root/micromamba/bin/micromamba ] || fetch_micromamba
  HOME=$scratch $root/micromamba/bin/micromamba "$@" --no-rc --root-prefix "$scratch/mamba" \
    --ssl-verify $authorities --repodata-ttl 3600 --override-channels --channel conda-forge
}

# Versions

# Sets $source and $package, and $series_length to the number of parts that a series of its versions has in common.
describe() {
  source=conda package=$1 series_length=2
  case $1 in
    node) package=nodejs series_length=1 ;;
    java) package=openjdk series_length=1 ;;
    gradle | poetry) series_length=1 ;;
    pnpm | yarn) source=npm series_length=1 ;;
    bun) source=npm ;;
  esac
}

list_versions() {
  if [ "$source" = conda ]; then
    mamba search --json "$package" | sed -n 's/^ *"version": "\([^"]*\)".*/\1/p'
    [ "$package" != nodejs ] || image_node_version
  elif [ "$package" = yarn ]; then
    # From version 2 on, it is published under another name.
    list_npm_versions yarn | within 1
    list_npm_versions @yarnpkg/cli-dist
  else
    list_npm_versions "$package"
  fi
}

list_npm_versions() { npm view --fetch-retries 0 --fetch-timeout 60000 --json "$1" versions | tr -d ' ",'; }

image_node_version() { ! command -v node >/dev/null || node -p process.versions.node; }

# within PREFIX: the lines that are PREFIX, or continue it with a dot.
within() { awk -v prefix="$1." 'index($0 ".", prefix) == 1'; }

# around VERSION COUNT: of the sorted lines, the COUNT before and after the place where VERSION would be.
around() { { cat && echo "$1"; } | sort -uV | grep -xF -C "$2" "$1"; }

# pick WANTED LENGTH: reads all versions, and prints the best. If there is none, it prints "-" and the nearest series.
pick() {
  local wanted=$1 all releases series found

  all=$(cat)
  releases=$(grep -xE '[0-9.]+' <<<"$all" | sort -uV)
  series=$(cut -d . -f "1-$2" <<<"$wanted")
  found=$(within "$wanted" <<<"$releases" | tail -n 1)
  [ -n "$found" ] || found=$(within "$wanted" <<<"$all" | tail -n 1)
  # The next higher one comes last, and is the safer choice, since a version is often meant as a minimum.
  [ -n "$found" ] || found=$(within "$series" <<<"$releases" | around "$wanted" 1 |
    sed "/^${wanted//./\\.}\$/d" | tail -n 1)
  [ -n "$found" ] || found="- $(cut -d . -f "1-$2" <<<"$releases" | around "$series" 4 | grep -vxF "$series" | xargs)"
  echo "$found"
}

# choose ID WANTED: as pick. It fails if the index cannot be read.
choose() {
  local versions

  describe "$1"
  versions=$([ "$1" != node ] || image_node_version | within "$2")
  [ -n "$versions" ] || versions=$(list_versions)
  grep -q '^[0-9]' <<<"$versions" || fail "Could not list the versions of $package."
  pick "$2" $series_length <<<"$versions"
}

# Installing

# create FOLDER PACKAGE...
create() {
  mamba create --yes --quiet --prefix "$@"
  rm -rf "$1"/{man,share/doc,share/man}
  # Its OpenSSL then trusts what the system does, also for a program that has no SSL_CERT_FILE.
  [ ! -d "$1/ssl" ] || ln -sf $authorities "$1/ssl/cacert.pem"
}

# expose PROGRAM...: puts those that exist on the PATH.
expose() {
  local program

  for program; do [ ! -x "$program" ] || ln -sf "$program" "$bin"/; done
}

# wrap PROGRAM VARIABLE=VALUE...: puts it on the PATH with defaults for these variables.
wrap() {
  local setting

  {
    echo '#!/bin/sh'
    for setting in "${@:2}"; do echo "export ${setting%%=*}=\"\${${setting%%=*}:-${setting#*=}}\""; done
    echo "exec $1 \"\$@\""
  } | install -m 755 /dev/stdin "$bin/${1##*/}"
}

# Fills node-gyp's cache from the headers that came with Node.js, so that a native module needs no download.
offer_node_headers() {
  local prefix cache npm

  command -v node >/dev/null || return 0
  prefix=$(node -p 'path.resolve(fs.realpathSync(process.execPath), "../..")')
  cache=$root/node-gyp/$(image_node_version)
  install -d -m 1777 $root/node-gyp
  [ -d "$prefix/include/node" ] && [ ! -d "$cache" ] || return 0
  mkdir -p "$cache/include" "$cache/deps/uv"
  ln -s "$prefix/include/node" "$cache/include/node"
  # A Node.js from conda-forge has the headers of libuv, OpenSSL and zlib beside its own.
  [ ! -e "$prefix/include/uv.h" ] || ln -s "$prefix/include" "$cache/deps/uv/include"
  echo 11 >"$cache/installVersion"
  # The node-gyp of a later npm reads a variable instead, and that npm would complain of this setting.
  npm=$prefix/lib/node_modules/npm
  [ ! -d "$npm" ] || [ "$(npm --version | cut -d . -f 1)" -ge 11 ] || echo "devdir=$root/node-gyp" >>"$npm/npmrc"
}

# create_node FOLDER VERSION
create_node() {
  create "$1" "nodejs==$2"
  mkdir -p "$1/etc"
  echo prefix=/usr/local >>"$1/etc/npmrc"
}

install_node() {
  if [ "$version" != "$(image_node_version)" ]; then
    create_node "$prefix" "$version"
    expose "$prefix"/bin/{node,npm,npx,corepack}
    hash -r
  fi
  offer_node_headers
}

# For an image that has none. The agent is installed with it, and keeps it whichever version the project has.
install_system_node() {
  create_node "$prefix" "$version"
  bin=/usr/local/bin expose "$prefix"/bin/{node,npm,npx}
}

install_python() {
  local program

  create "$prefix" "python==$version" pip
  # The package has python3.1 as another name for any 3.1x.
  rm -f "$prefix/bin/python3.1"
  expose "$prefix"/bin/{python,pip,pydoc}*
  # These find the headers from their own path, and do not follow a link.
  for program in "$prefix"/bin/python*-config; do wrap "$program"; done
}

install_dotnet() {
  create "$prefix" "dotnet==$version"
  expose "$prefix"/lib/dotnet/{dotnet,dnx}
}

install_go() {
  create "$prefix" "go==$version" '_go_select=*=cgo'
  expose "$prefix"/bin/{go,gofmt}
  # cgo calls the compilers by the names that they had where Go was built.
  ln -s /usr/bin/gcc "$bin/$(uname -m)-conda-linux-gnu-cc"
  ln -s /usr/bin/g++ "$bin/$(uname -m)-conda-linux-gnu-c++"
}

install_java() {
  create "$prefix" "openjdk==$version"
  if [ -d "$prefix/lib/jvm" ]; then
    expose "$prefix"/lib/jvm/bin/*
  else
    # Java 8 is unpacked among its libraries.
    ln -s .. "$prefix/lib/jvm"
    expose "$prefix"/bin/{jar,jarsigner,java,javac,javadoc,javah,javap,jcmd,jdb,jdeps,jmap,jps,jstack,jstat,keytool}
  fi
}

install_ruby() {
  create "$prefix" "ruby==$version"
  expose "$prefix"/bin/{ruby,gem,bundle,bundler,rake,irb,erb,rdoc,ri,rdbg,racc,rbs}
  # This would win over GEM_HOME.
  rm -f "$prefix/etc/gemrc"
  # Native gems are built with the tools that this file names.
  sed -Ei 's#(/[^ "]*/)?[a-z0-9_]+-conda[a-z0-9_]*-linux-gnu-##g' "$prefix"/lib/ruby/*/*/rbconfig.rb
}

install_php() {
  create "$prefix" "php==$version"
  expose "$prefix"/bin/{php,php-cgi,php-config,phpdbg,phpize,phar}
  # As in Debian's settings for the command line.
  printf '%s\n' memory_limit=-1 include_path=.:/usr/share/php >"$prefix/lib/php.ini"
}

# The package depends on a C compiler of its own, where the system's serves.
install_rust() {
  create "$prefix" --no-deps "rust==$version" "rust-std-$(uname -m)-unknown-linux-gnu==$version"
  expose "$prefix"/bin/*
}

install_zig() {
  create "$prefix" "zig==$version"
  expose "$prefix/bin/zig"
}

install_uv() {
  create "$prefix" "uv==$version"
  expose "$prefix"/bin/{uv,uvx}
  # It would insist on the release that .python-version names, and fetch that from a host which is not allowed.
  if [ -e $root/python/substitute ]; then
    wrap "$prefix/bin/uv" "UV_PYTHON=$(python -c 'import sys; print(*sys.version_info[:2], sep=".")')"
  fi
}

# It runs on a Python of its own, and makes environments with the project's. Version 1 must be told to.
install_poetry() {
  create "$prefix" "poetry==$version" 'python<3.14'
  wrap "$prefix/bin/poetry" POETRY_VIRTUALENVS_PREFER_ACTIVE_PYTHON=true
}

# These two run on the project's Java.
install_maven() {
  create "$prefix" --no-deps "maven==$version"
  expose "$prefix"/bin/{mvn,mvnDebug}
}

install_gradle() {
  create "$prefix" --no-deps "gradle==$version"
  expose "$prefix/bin/gradle"
}

# Debian's would run on Debian's PHP, and so choose packages for that version. It stays so if the project's is too old.
link_composer() {
  if php /usr/bin/composer --no-interaction --version >/dev/null 2>&1; then
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' 'exec php /usr/bin/composer "$@"' | install -m 755 /dev/stdin $bin/composer
  else
    echo "This PHP is too old for Composer, which will run on the system's."
  fi
}

npm_install() { npm install --global --prefix "$prefix" --loglevel warn --no-fund "$1@$version"; }

# By itself it would make its store in the project, which is on another volume than the home folder.
install_pnpm() {
  # shellcheck disable=SC2016
  local program store='$HOME/.local/share/pnpm/store'

  npm_install pnpm
  for program in "$prefix"/bin/*; do
    wrap "$program" {npm,pnpm}_config_store_dir="$store" npm_config_devdir=$root/node-gyp
  done
}

install_yarn() {
  local program

  if [ "${version%%.*}" -lt 2 ]; then
    npm_install yarn
  else
    npm_install @yarnpkg/cli-dist
    # Yarn reads this above every project, and a project's own setting wins.
    echo "npmRegistryServer: $(npm config get registry)" >>/.yarnrc.yml
  fi
  for program in "$prefix"/bin/*; do wrap "$program" npm_config_devdir=$root/node-gyp; done
}

install_bun() {
  npm_install bun
  expose "$prefix"/bin/*
}

# install_version ID WANTED
install_version() {
  local id=${1#system-} nearest

  prefix=$root/$1
  version=$(choose "$id" "$2")
  read -r version nearest <<<"$version"
  [ "$version" != - ] || fail "There is no $id $2. The nearest versions are: $nearest"
  echo "Installing $id $version"
  "install_${1/-/_}"
  if [ -z "$(within "$2" <<<"$version")" ]; then
    echo "There is no $id $2, so $version takes its place." | tee "$prefix/substitute"
  fi
}

# Skerry reads these lines. It ends at the first index that cannot be read, rather than wait for each in turn.
ask() {
  local answer

  while [ $# -gt 0 ]; do
    answer=$(choose "$1" "$2")
    echo "skerry-version $1 $2 $answer"
    shift 2
  done
}

main() {
  case $1 in
    --pick) pick "$2" "$3" ;;
    --ask) ask "${@:2}" ;;
    node-headers) offer_node_headers ;;
    composer) link_composer ;;
    *) mkdir -p $bin && install_version "$1" "$2" ;;
  esac
}

main "$@"
