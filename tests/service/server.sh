# shellcheck shell=bash
# For the tests that run town.c as a server. It brings run.sh with it.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

export town=$top_builddir/tests/.libs/town.so stand_in=$top_builddir/tests/stand-in LUMINA_SOCKET=control
unset NOTIFY_SOCKET WATCHDOG_USEC WATCHDOG_PID
[[ -z ${tap_test-} ]] || needs_drivers quic

# ASan guesses where a loaded library's thread-locals end, and for GnuTLS a wrong guess crashes the check for leaks.
export ASAN_OPTIONS=intercept_tls_get_addr=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}

ctl() {
    "$lumina_ctl" "$@"
}

# figure NAME: of the status.
figure() {
    ctl status | sed -n "s/^$1: //p"
}

# says TEXT WORD...: whether that is the command's answer.
says() {
    [[ $(ctl "${@:2}" 2>&1) == "$1" ]]
}

# has_lines COUNT FILE PATTERN: at least that many.
has_lines() {
    (($(grep -sc -- "$3" "$2") + 0 >= $1))
}

is_up() {
    kill -0 "$server" || fail "the server has ended:" "$(<server.err)"
    ctl health >/dev/null 2>&1
}

# launch COMMAND...: sets $server, and returns once that ticks.
launch() {
    "$@" >server.out 2>server.err &
    server=$!
    await is_up
}

# serve OPTION...
serve() {
    launch "$lumina_run" --headless --control control "$@" "$town"
}

# require_exit STATUS: of the server.
require_exit() {
    local status=0
    wait "$server" || status=$?
    ((status == $1)) || fail "line ${BASH_LINENO[0]}: the server exited $status, not $1:" "$(tail -n 40 server.err)"
}

stop() {
    ctl stop
    require_exit 0
}

# client OPTION...: of the server at $port. It takes the shell's place, so run it in the background or in brackets.
client() {
    exec "$lumina_run" --headless --workers 0 --set "server=${port:=$(figure port)}" "$@" "$town"
}

# build_town VERSION: as town.so.
build_town() {
    build_module next "-DVERSION=$1" <"$top_srcdir/tests/service/town.c"
    mv next.so town.so
}
