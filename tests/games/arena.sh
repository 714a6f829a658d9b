#!/usr/bin/env bash
# The arena example, played by its bot, by an operator's commands, and by keys in a window.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/../service/server.sh"
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

# play OPTION...: the bot hosts a match, as fast as it can.
play() {
    lumina --fast --set port=0 "$@" arena --bot
}

# host OPTION... and dedicate OPTION...: a game that takes commands.
host() {
    launch "$lumina_run" --control control --set port=0 "$@" arena
}

dedicate() {
    launch "$lumina_run" --headless --control control --set port=0 "$@" arena --serve
}

# add_bot OPTION...: a client of that game. It takes the shell's place, so run it in the background or in brackets.
add_bot() {
    exec "$lumina_run" --headless --workers 0 "$@" arena --join "127.0.0.1:$(figure port)" --bot
}

# board NAME: that line of the scoreboard.
board() {
    ctl scoreboard | sed -n "s/^$1: //p"
}

# shows NAME PATTERN
shows() {
    [[ $(board "$1" 2>/dev/null) =~ ^$2$ ]]
}

# share_of FILE CONDITION: in how many of a thousand pixels an ImageMagick expression is true.
share_of() {
    convert "$1" -fx "$2" -format '%[fx:round(1000 * mean)]' info:
}

# The title is the only cyan in the middle of the screen, and PAUSED the only gold.
heading_is() {
    import -window root -crop 100x20+110+58 +repage heading.png
    (($(share_of heading.png "$1") > 50))
}

test_bot_wins_a_match() {
    require_status 0 play --validate --set goal=400
    grep -Eqx 'won kills 400 lives [1-5] score ([1-9][0-9]{3,}) own \1' stdout || fail "$(<stdout)"
    require_equal "$(wc -l <stdout) $(grep -vc 'listening on' stderr)" '1 0'
}

test_bot_loses_to_a_furious_swarm() {
    require_status 0 play --set fury=100 --set lives=2
    grep -Eqx 'lost kills [0-9]+ lives 0 score [0-9]+ own [0-9]+' stdout || fail "$(<stdout)"
}

test_match_is_deterministic() {
    play --check-determinism --ticks 240 --set fury=30 --set lives=99
}

test_recorded_match_replays_to_the_same_hash() {
    play --set goal=100 --workers 2 --record match.replay --hash >expected
    require_contains expected 'won kills 100'
    play --workers 0 --replay match.replay --hash | cmp - expected
}

test_shots_are_heard_over_the_music() {
    lumina --fast --set port=0 --ticks 60 --audio-out title.wav arena
    play --ticks 60 --audio-out match.wav
    (($(tr -d '\0' <title.wav | wc -c) > 200000))
    require_status 1 cmp -s title.wav match.wav
}

test_two_bots_win_together_on_a_dedicated_server() {
    dedicate --set crew=2 --set goal=1000000 --set fury=0 --set lives=99
    add_bot --record first.replay --hash >first.out &
    first=$!
    await shows 'pilot 1' '.+'
    ctl match start
    require_equal "$(board phase)" title

    add_bot >second.out &
    second=$!
    await shows 'pilot 1' '[1-9].*'
    await shows 'pilot 2' '[1-9].*'
    ctl set goal $(($(board kills) + 20))
    wait "$first"
    wait "$second"

    read -ra one <first.out
    read -ra other <second.out
    require_equal "${one[*]:0:7}" "won kills $(board kills) lives $(board lives) score $(board score)"
    require_equal "${other[*]:0:7} $((one[8] + other[8]))" "${one[*]:0:7} ${one[6]}"
    await shows phase title
    require_equal "$(add_bot --fast --replay first.replay --hash)" "$(<first.out)"
    stop
}

test_bot_fails_when_its_server_stops() {
    dedicate --set goal=1000000 --set lives=99
    add_bot >bot.out 2>bot.err &
    await shows phase playing
    stop
    wait $! || status=$?
    require_equal "${status-0}$(<bot.out)" 1
    require_contains bot.err 'no server: disconnected'
}

test_busy_port_stops_a_dedicated_server_but_not_a_host() {
    dedicate
    busy=$(figure port)
    require_status 1 lumina --ticks 1 --set "port=$busy" arena --serve
    require_status 0 lumina --fast --set "port=$busy" --set goal=1 arena --bot
    require_contains stdout won
    require_contains stderr "$busy"
    stop
}

test_title_waits_and_a_pause_stops_the_match_but_not_the_ticks() {
    host --headless --set lives=99
    ctl pause
    ctl match pause
    ctl step 5
    require_equal "$(board phase)" title
    ctl match start
    ctl step 5
    require_equal "$(board phase) $(board lives)" 'playing 99'

    ctl match pause
    ctl step 2
    before=$(ctl scoreboard)
    ctl step 30
    require_equal "$(board phase) $(ctl scoreboard)" "paused $before"

    clock=$(board clock)
    ctl match resume
    ctl step 2
    [[ $(board phase) == playing && $(board clock) != "$clock" ]]
    ctl resume
    require_status 2 ctl match surrender
    stop
}

# The scenery has under 600 sprites, and none of them is bright in green but dark in red, as most drones are.
test_client_draws_thousands_of_sprites() {
    needs_drivers pango png vulkan
    needs convert
    dedicate --set goal=1000000 --set lives=99
    "$lumina_run" --offscreen --control client --size 240x320 --screenshot swarm.png arena --join "$(figure port)" &
    LUMINA_SOCKET=client await shows sprites '2[5-9][0-9][0-9]'
    ctl --socket client stop
    wait $!
    convert swarm.png -chop 0x70+0+125 field.png
    (($(share_of field.png 'g > r + 0.2') > 30))
    stop
}

test_keys_start_fly_shoot_pause_and_quit_in_a_window() {
    needs_drivers pango
    start_display
    host --size 320x180 --set fury=0 --set lives=99
    await heading_is 'b > 0.7 && r < 0.4'
    xdotool windowfocus "$(xdotool search --name arena)"
    xdotool key Return
    await shows phase playing

    xdotool keydown a keydown Left
    await shows 'pilot 1' '[1-9][0-9]* points at -[0-9]+ .*'
    xdotool keyup a keyup Left key p
    await shows phase paused
    await heading_is 'r > 0.7 && b < 0.4'
    xdotool key Escape
    await shows phase playing
    xdotool key p
    await shows phase paused
    xdotool key q
    require_exit 0
}

test_wrong_arguments_show_the_usage() {
    for words in --join '--serve --bot' '--serve --join 1' --fly; do
        # shellcheck disable=SC2086
        require_status 2 lumina --ticks 0 arena $words
        require_contains stderr 'usage: '
    done
}

run_tests
