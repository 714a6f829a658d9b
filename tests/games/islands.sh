#!/usr/bin/env bash
# The platformer, played by its bot and through a window.
# shellcheck source=tests/render/display.sh
. "$(dirname "$0")/../render/display.sh"

# A whole game, played three times over, takes a minute under ThreadSanitizer.
tap_deadline_seconds=300

needs_game() {
    needs_drivers model bullet png sndfile
}

ctl() {
    "$lumina_ctl" --socket control "$@"
}

# require_win FILE: nearly every coin is on the bot's way, and only stomping a guard gives 250.
require_win() {
    grep -Eqx 'won with score [0-9]{4}, coins 2[0-3], hearts 3' "$1" || fail "the bot has not won:" "$(<"$1")"
}

test_bot_wins_and_the_game_replays_on_other_workers() {
    needs_game
    require_status 0 lumina --fast --validate --workers 2 --record game.replay --hash islands --bot
    require_win stdout
    require_equal "$(<stderr)" ''
    require_equal "$(lumina --fast --workers 0 --replay game.replay --hash islands)" "$(<stdout)"
}

test_whole_game_is_deterministic() {
    needs_game
    require_status 0 lumina --check-determinism --ticks 2500 islands --bot
    require_contains stdout 'won with score'
}

test_game_is_lost_when_the_time_is_up() {
    needs_game
    require_equal "$(lumina --fast --set seconds=1 islands --bot)" 'lost with score 200, coins 2, hearts 3'
}

test_progress_is_saved_at_a_flag_and_a_later_run_goes_on_from_there() {
    needs_game
    lumina --fast --ticks 900 islands --bot
    test -s "$XDG_DATA_HOME/lumina/saves/islands/bot.sav"
    # From the start it takes 2,386 ticks.
    lumina --fast --ticks 2100 islands --bot --continue >result
    require_win result
}

test_unknown_argument_gets_the_usage() {
    require_status 2 lumina islands --cheat
    require_contains stderr 'islands [--bot] [--continue]'
}

# peak FILE CHANNELS EFFECT...: in thousandths.
peak() {
    sox "$1" -n remix "${@:2}" stat 2>&1 | awk '/^Maximum amplitude/ { printf "%d", $3 * 1000 }'
}

test_music_is_heard_at_the_title_and_nothing_clips() {
    needs_game
    needs sox
    lumina --fast --ticks 420 --audio-out game.wav islands --bot
    (($(peak game.wav 1 trim 0.5 0.4) > 30 && $(peak game.wav 1) < 990 && $(peak game.wav 2) < 990))
    (($(peak game.wav 1v1,2v-1 trim 1) > 30))
}

hero_has() {
    ctl entity hero | grep -E "$1" >/dev/null
}

# shows_buttons GEOMETRY: that part of the screen has their colour.
shows_buttons() {
    (($(import -window root -crop "$1" -depth 8 txt:- | grep -c '#24406E') > 20))
}

menu_is_shown() {
    shows_buttons 320x180+0+0
}

menu_is_gone() {
    ! menu_is_shown
}

# The pages behind the first are wider.
subpage_is_shown() {
    shows_buttons 20x180+70+0
}

subpage_is_gone() {
    menu_is_shown && ! subpage_is_shown
}

# Where the first save has its picture there is sky, which is bright and is not white.
save_has_its_picture() {
    local red blue
    read -r red blue < <(import -window root -crop 20x4+82+47 -format '%[fx:int(255 * mean.r)] %[fx:int(255 * mean.b)]\n' info:)
    ((blue > 130 && red < 220))
}

# start_game OPTION...
start_game() {
    needs_game
    start_display
    "$lumina_run" --size 320x180 --audio-out game.wav --control control "$@" islands 2>log &
    await xdotool search --onlyvisible --name islands windowmove 0 0 windowfocus mousemove 700 500 >/dev/null
    await menu_is_shown
}

test_player_saves_by_name_changes_a_setting_quits_and_it_all_replays() {
    start_game --record game.replay
    xdotool key Return
    await menu_is_gone
    xdotool key Escape
    await menu_is_shown
    xdotool key Down Return
    await subpage_is_shown
    xdotool type ' 2'
    xdotool key Return
    await save_has_its_picture
    test -s "$XDG_DATA_HOME/lumina/saves/islands/camp 2.sav"

    xdotool key Escape
    await subpage_is_gone
    xdotool key Down Return
    await subpage_is_shown
    xdotool key Down Left Left
    await grep -qs '^music = 0.9' "$XDG_CONFIG_HOME/lumina/islands.ini"
    xdotool key Escape
    await subpage_is_gone
    xdotool key Down Return
    wait $!
    require_status 0 lumina --fast --replay game.replay islands
    require_contains stderr 'every hash is the same'
}

test_player_starts_pauses_runs_into_the_sea_loses_and_plays_again() {
    start_game --set hearts=1
    for key in Return:gone Escape:shown Escape:gone; do
        xdotool key "${key%:*}"
        await "menu_is_${key#*:}"
    done

    xdotool keydown s
    await menu_is_shown
    xdotool keyup s key Return
    await menu_is_gone
    await hero_has '^  clip.name: idle'
    require_status 1 hero_has 'reserved|unused'
    ctl stop
    wait $!
}

run_tests
