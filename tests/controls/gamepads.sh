#!/usr/bin/env bash
# Gamepads, from the kernel's events through GLFW to a game.
# shellcheck source=tests/controls/evdev.sh
. "$(dirname "$0")/evdev.sh"

unset SDL_GAMECONTROLLERCONFIG SDL_GAMECONTROLLERCONFIG_FILE

# As the drivers xpad and hid-playstation have them; an Xbox's over Bluetooth; and what the generic HID driver makes up.
xbox=(k130 k131 k133 k134 k136 k137 k13a k13b k13c k13d k13e a0 a1 t2 a3 a4 t5 a10 a11)
sony=(k130 k131 k133 k134 k136 k137 k138 k139 k13a k13b k13c k13d k13e a0 a1 t2 a3 a4 t5 a10 a11)
android=(k13{{0..9},{a..e}} a0 a1 a2 a5 t9 ta a10 a11)
generic=(k13{0..9} a0 a1 a10 a11)

# It prints each control of a gamepad that leaves its rest.
start_game() {
    start_display
    build_evdev
    build_module game <<'END'
static lum_status show(lum_batch *batch)
{
    static bool has_moved[LUM_PAD(LUM_MAX_PADS, LUM_PAD_A)];
    for (lum_control control = LUM_PAD_A; control < sizeof has_moved; control++) {
        const bool was_at_rest = !has_moved[control];
        if ((has_moved[control] = lum_control_value_now(batch->engine, control) > 0) && was_at_rest)
            puts(lum_control_name(batch->engine, control));
    }
    fflush(stdout);
    if (access("quit", F_OK) == 0)
        lum_engine_quit(batch->engine, 0);
    return LUM_OK;
}

static lum_status declare(lum_engine *engine)
{
    return lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "show", .run = show, .stage = LUM_STAGE_RENDER,
                                                               .flags = LUM_SYSTEM_MAIN_THREAD));
}

LUM_MODULE(.name = "game", .declare = declare);
END
    mkdir -p dev
    LD_PRELOAD=$PWD/evdev.so "$lumina_run" --size 32x32 --log-level controls=debug,engine=error "$@" ./game.so \
        >stdout 2>stderr &
    game=$!
    expected=()
}

stop_game() {
    touch quit
    wait "$game" || fail "$(<stderr)"
}

logs() {
    await grep -qF -- "$1" stderr
}

has_printed() {
    (($(wc -l <stdout) >= $1))
}

# gives NUMBER INPUT VALUE CONTROL: that control, and no other, moves next.
gives() {
    send "$1" "$2" "$3"
    expected+=("$4")
    await has_printed "${#expected[@]}"
    require_equal "$(paste -sd , stdout)" "$(IFS=, && echo "${expected[*]}")"
}

test_pads_that_no_table_has_work_by_the_kernels_layout() {
    plug 0 'Xbox Series X|S Controller' '3 45e b12 7777' "${xbox[@]}"
    plug 1 'Xbox Wireless Controller' '5 45e b13 7777' "${android[@]}"
    plug 2 'DualSense Edge' '3 54c df2 8777' "${sony[@]}"
    plug 3 'DualSense Edge Touchpad' '3 54c df2 8777' k110 k145 k14a a0 a1
    plug 4 'Pro Controller' '5 57e 2777 8001' k130 k133 k135 k138 k220 k223 a0 a1
    start_game
    for pair in 130:A 131:B 133:X 134:Y '136:Left Bumper' '137:Right Bumper' 13a:Back 13b:Start 13c:Guide \
        '13d:Left Stick' '13e:Right Stick'; do
        gives 0 "k${pair%:*}" 1 "Pad ${pair#*:}"
    done
    gives 0 a0 -100 'Pad Left Stick Left'
    gives 0 a4 100 'Pad Right Stick Down'
    gives 0 a2 100 'Pad Left Trigger'
    gives 0 a11 -1 'Pad Up'
    gives 0 a10 1 'Pad Right'
    gives 1 k133 1 'Pad 2 X'
    gives 1 a2 100 'Pad 2 Right Stick Right'
    gives 1 a9 100 'Pad 2 Right Trigger'
    gives 2 k133 1 'Pad 3 Y'
    gives 2 a5 100 'Pad 3 Right Trigger'
    gives 4 k138 1 'Pad 4 Left Trigger'
    gives 4 k223 1 'Pad 4 Right'
    stop_game
    require_equal "$(grep -c "has the kernel's layout" stderr) $(grep -c ignored stderr)" '4 0'
}

# GLFW's table has all four of these devices. The one for the last has no triggers.
test_variable_comes_before_its_file_the_games_file_and_the_built_in_table() {
    local guid=030000005e0400008e020000
    for pair in 0:110 1:114 2:104; do
        plug "${pair%:*}" 'Microsoft X-Box 360 pad 0' "3 45e 28e ${pair#*:}" "${xbox[@]}"
    done
    plug 3 SideWinder '3 45e e 100' k12{0..9} a0 a1 a10 a11
    mkdir art
    printf "$guid%s0000,Pad,start:b0,\n" 1001 1401 0401 >art/gamecontrollerdb.txt
    printf "$guid%s0000,Pad,back:b0,\n" 1001 1401 >own.txt
    SDL_GAMECONTROLLERCONFIG_FILE=own.txt \
        SDL_GAMECONTROLLERCONFIG=$'030079f65e0400008e02000010010000,Steam,y:b0,misc1:b11,platform:Linux,\nnonsense' \
        start_game --assets art
    gives 0 k130 1 'Pad Y'
    gives 1 k130 1 'Pad 2 Back'
    gives 2 k130 1 'Pad 3 Start'
    gives 3 k120 1 'Pad 4 A'
    stop_game
    require_contains stderr 'SDL_GAMECONTROLLERCONFIG:2: the mapping is ignored: it must begin with a GUID'
}

test_pad_that_cannot_be_used_gets_one_warning_and_a_fifth_gets_the_next_free_number() {
    plug 0 $'Odd \e[31mPad' '3 7777 1 110' "${generic[@]}"
    plug 1 'Forbidden Pad' '3 7777 2 110' "${xbox[@]}"
    for number in 2 3 4 5; do
        plug "$number" Twin '3 7777 3 110' "${xbox[@]}"
    done
    SDL_GAMECONTROLLERCONFIG_FILE=missing.txt start_game
    gives 5 k130 1 'Pad 4 A'
    plug 7 'Forbidden Later' '3 7777 2 110' "${xbox[@]}"
    plug 6 Fifth '3 7777 4 110' "${xbox[@]}"
    logs 'gamepad "Fifth" (03000000777700000400000010010000) is ignored: 4 are in use, which is the limit; unplug one'
    gives 4 k130 1 'Pad 3 A'
    unplug 3
    gives 6 k130 1 'Pad 2 A'
    gives 5 k131 1 'Pad 4 B'
    logs '"Forbidden Later" is ignored'
    stop_game
    require_contains stderr '"Odd \x1b[31mPad" (03000000777700000100000010010000) is ignored: its layout is not known; put a'
    require_contains stderr '"Forbidden Pad" is ignored: this user may not read /dev/input/event1'
    require_contains stderr 'SDL_GAMECONTROLLERCONFIG_FILE is ignored: cannot read "missing.txt"'
    require_equal "$(grep -c ignored stderr)" 5
}

test_line_is_found_and_its_buttons_are_counted_as_by_sdl() {
    plug 0 'With a mouse button' '3 7777 1 110' k110 ka7 "${generic[@]}"
    plug 1 'Of version 0' '3 7777 2 0' "${generic[@]}"
    plug 2 'With new firmware' '3 7777 3 120' "${generic[@]}"
    plug 3 'With another driver' '3 7777 3 8110' "${generic[@]}"
    printf '030000007777000%s0000,Pad,x:b0,y:b11\n' 0010000001001 0020000000000 >gamecontrollerdb.txt
    echo 03000000777700000300000010010000,Pad,b:b0 >>gamecontrollerdb.txt
    start_game
    gives 0 k130 1 'Pad X'
    gives 0 k110 1 'Pad Y'
    gives 1 k130 1 'Pad 2 X'
    gives 2 k130 1 'Pad 3 B'
    stop_game
    require_contains stderr '"With another driver" (03000000777700000300000010810000) is ignored'
}

test_without_the_kernels_list_a_line_still_works_and_any_other_pad_gets_a_warning() {
    touch sandbox
    plug 0 Unknown '3 7777 1 110' "${xbox[@]}"
    plug 1 Listed '3 7777 2 110' "${xbox[@]}"
    SDL_GAMECONTROLLERCONFIG=03000000777700000200000010010000,Pad,a:b1 start_game
    gives 1 k131 1 'Pad A'
    stop_game
    require_contains stderr '"Unknown" (03000000777700000100000010010000) is ignored'
}

run_tests
