# shellcheck shell=bash
# The games whose hashes must be the same on every machine. It brings run.sh with it.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

tap_deadline_seconds=300

needs_games() {
    needs_drivers model bullet png sndfile
}

# build_playground BUILD: into the current folder, with that build's assets.
build_playground() {
    build_module playground -ffp-contract=off <"$top_srcdir/tests/portability/playground.c"
    cp "$1"/contrib/examples/.libs/{hero.glb,step.wav} .
}

# print_hashes COMMAND...: a line for each game. The command is a lumina-run.
print_hashes() {
    local game output
    for game in '--ticks 1200 islands --bot' '--ticks 240 pile 80' '--ticks 120 flock 500' \
        '--ticks 600 --set port=0 arena --bot' '--ticks 120 sprites 500' '--ticks 120 cube' '--ticks 240 playground.so'; do
        # shellcheck disable=SC2086
        output=$("$@" --headless --fast --log-level warning --seed 1 --hash $game) || fail "$game has failed"
        echo "$game: $(grep ' hash ' <<<"$output")"
    done
}
