# shellcheck shell=bash
# A private PipeWire daemon whose only device is a stereo null sink, and measuring with sox. It brings run.sh with it.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

export XDG_RUNTIME_DIR=$PWD PIPEWIRE_RUNTIME_DIR=$PWD XDG_CONFIG_HOME=$PWD/config
unset PIPEWIRE_REMOTE PIPEWIRE_CORE

# prints TEXT COMMAND...
prints() {
    [[ $(timeout 5 "${@:2}" 2>/dev/null) == *"$1"* ]]
}

# start_server [RATE]. Without real-time priority, only long blocks survive a busy machine.
start_server() {
    needs_drivers pipewire
    needs pipewire wireplumber pw-record sox
    server_rate=${1:-48000}
    cat >daemon.conf <<END
context.properties = {
    core.daemon = true, core.name = pipewire-0, support.dbus = false
    default.clock.rate = $server_rate, default.clock.quantum = 4096, default.clock.max-quantum = 8192
}
context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert, support.* = support/libspa-support }
context.modules = [
$(printf '{ name = libpipewire-module-%s }\n' protocol-native metadata spa-node-factory client-node access adapter \
        link-factory session-manager)
]
context.objects = [ { factory = adapter, args = {
    factory.name = support.null-audio-sink, node.name = sink, media.class = Audio/Sink, audio.position = [ FL FR ]
} } ]
END
    pipewire -c "$PWD/daemon.conf" &>>server.log &
    server=$!
    await prints sink pw-cli ls Node

    mkdir -p config/wireplumber/policy.lua.d
    echo 'load_module("metadata") load_module("default-nodes", { ["use-persistent-storage"] = false })' \
        >config/wireplumber/policy.lua.d/05-default-sink.lua
    wireplumber -c policy.conf &>>server.log &
    manager=$!
    await prints sink:playback_FR pw-link --input
    await prints sink pw-metadata 0 default.audio.sink
}

kill_server() {
    kill -KILL "$server" "$manager"
    wait "$server" "$manager" 2>/dev/null || true
}

# start_recording FILE
start_recording() {
    pw-record --target sink -P '{ stream.capture.sink = true }' --latency 4096 --rate "$server_rate" --channels 2 \
        --format f32 "$1" &>>server.log &
    recorder=$!
    await prints sink:monitor_FR pw-link --links
}

stop_recording() {
    kill -INT "$recorder"
    wait "$recorder" || true
}

# measure WHAT FILE [EFFECT...]: a line of sox's statistics, such as "Rough frequency", for the left side.
measure() {
    sox -V1 "$2" -n remix 1 "${@:3}" stat 2>&1 | tr -s ' ' | awk -F ': *' -v what="$1" '$1 == what { print $2 }'
}

# require_near ACTUAL EXPECTED TOLERANCE
require_near() {
    awk -v a="$1" -v b="$2" -v most="$3" 'BEGIN { exit !(a != "" && (a - b) ^ 2 <= most ^ 2) }' ||
        fail "line ${BASH_LINENO[0]}: got \"$1\", not $2"
}

# make_tone FILE SECONDS [OPTION...]: 440 Hz, at half of full scale.
make_tone() {
    needs_drivers sndfile
    needs sox
    sox -V1 -n "${@:3}" "$1" synth "$2" sine 440 vol 0.5
}
