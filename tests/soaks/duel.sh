#!/usr/bin/env bash
# duel.sh [TICKS [OPTION...]]: two bots play over a bad link, by default for ten minutes, and must end with one hash.
# Run it in the build folder. With OTHER_BUILD, the client is that folder's, as from another compiler.
set -euo pipefail

build=${top_builddir:-$PWD}
scratch=$(mktemp -d)
trap 'kill "$host" 2>/dev/null || true; rm -rf "$scratch"' EXIT
export XDG_STATE_HOME=$scratch XDG_DATA_HOME=$scratch
options=(--headless --workers 1 --ticks "${1:-36000}" --hash --net-sim 'rtt=150,jitter=30,loss=10' "${@:2}")

LD_LIBRARY_PATH=$build/lib/.libs "$build/bin/.libs/lumina-run" "${options[@]}" duel --host 0 --bot >"$scratch/host" \
    2>"$scratch/log" &
host=$!
until address=$(sed -n 's/.*players join at //p' "$scratch/log") && [[ $address ]]; do
    kill -0 "$host"
    sleep 0.01
done
build=${OTHER_BUILD:-$build}
LD_LIBRARY_PATH=$build/lib/.libs "$build/bin/.libs/lumina-run" "${options[@]}" duel --join "$address" --bot |
    tee "$scratch/client"
wait "$host"
grep "^tick ${1:-36000} hash " "$scratch/host"
cmp "$scratch/host" "$scratch/client"
