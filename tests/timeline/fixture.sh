# shellcheck shell=bash
# For the tests that run probe.c. It brings server.sh with it.
# shellcheck source=tests/service/server.sh
. "$(dirname "${BASH_SOURCE[0]}")/../service/server.sh"

# build_probe [FLAG...]: as probe.so, which appears whole.
build_probe() {
    build_module next "$@" <"$top_srcdir/tests/timeline/probe.c"
    mv next.so probe.so
}

# record FILE TICKS [OPTION...]
record() {
    [[ -e probe.so ]] || build_probe -DSTRIDE=1
    lumina --fast --log-level error --record "$1" --ticks "$2" "${@:3}" ./probe.so
}

# hash_at TICK: the line of --hash for a plain run.
hash_at() {
    lumina --fast --log-level error --ticks "$1" --hash ./probe.so
}

# serve_probe OPTION...: returns with the game paused at tick 200 or later.
serve_probe() {
    [[ -e probe.so ]] || build_probe -DSTRIDE=1
    launch "$lumina_run" --headless --control control --tick-rate 2000 "$@" ./probe.so
    ctl step 200 >/dev/null
}

# tick: where the game is.
tick() {
    ctl show | cut -d ' ' -f 2
}

has_passed() {
    (($(tick) > $1))
}
