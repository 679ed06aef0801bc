# Sourced by the other scripts: installs the programs that tests and benchmarks start.

tools_directory=${REPEATLIMIT_TOOLS:-$HOME/.cache/repeatlimit}

has_program() {
  PATH="$PATH:/usr/sbin:$(printf '%s:' /usr/lib/postgresql/*/bin)" command -v "$1" >/dev/null
}

run_as_root() {
  if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# require_program PROGRAM DEBIAN_PACKAGE OTHER_PACKAGE
require_program() {
  has_program "$1" && return
  echo "$1 is not on the PATH; installing it with this machine's package manager." >&2
  if has_program apt-get; then
    [[ -n ${apt_index_updated:-} ]] || run_as_root apt-get update -qq
    apt_index_updated=yes
    run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null
  elif has_program dnf; then
    run_as_root dnf install -y "$3"
  elif has_program apk; then
    run_as_root apk add "$3"
  elif has_program brew; then
    brew install "$3"
  fi
  has_program "$1" || { echo "Cannot install $1 here. Put it on the PATH, and run this again." >&2; exit 1; }
}

# require_conda_package DIRECTORY PROGRAM PACKAGE
require_conda_package() {
  [[ -x $tools_directory/$1/bin/$2 ]] && return
  has_program micromamba || { echo "This needs micromamba on the PATH, to install $3." >&2; exit 1; }
  echo "Installing $3 from conda-forge into $tools_directory/$1." >&2
  micromamba create -q -y -p "$tools_directory/$1" -c conda-forge "$3" >/dev/null
}

require_redis() {
  require_program redis-server redis-server redis
}

require_postgresql() {
  require_program initdb postgresql postgresql
}

require_mysql() {
  require_program mariadbd mariadb-server mariadb
  require_conda_package mysql mysqld mysql-server
}

require_all_tools() {
  require_redis
  require_postgresql
  require_mysql
  require_program chromium chromium chromium
  require_program chromedriver chromium-driver chromedriver
  require_conda_package redis7 redis-server redis-server=7
  require_conda_package redis8 redis-server 'redis-server>=8'
  require_conda_package valkey valkey-server valkey-server
  require_conda_package gradle gradle gradle
  require_conda_package rabbitmq rabbitmq-server rabbitmq-server
  require_program nutcracker nutcracker nutcracker
  require_program pgbouncer pgbouncer pgbouncer
}

# run_benchmark_class MAIN_CLASS [ARGUMENT...]
run_benchmark_class() {
  echo "Building..." >&2
  mvn -B -q -ntp package -Dmaven.test.skip -pl benchmarks -am
  exec java -Xms2g -Xmx2g -XX:+AlwaysPreTouch -Djmh.shutdownTimeout=0 \
    -Dfile.encoding=UTF-8 -Drepeatlimit.root="$PWD" \
    -cp "$PWD/benchmarks/target/classes:$(cat benchmarks/target/classpath)" "$@"
}
