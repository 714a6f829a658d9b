#!/usr/bin/env bash
# --config and --set.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/server.sh"

# require_refusal MESSAGE: of the file on stdin.
require_refusal() {
    cat >bad.conf
    require_status 2 lumina --ticks 0 --config bad.conf "$town"
    require_contains stderr "$1"
}

test_file_can_say_everything_as_people_save_it() {
    mkdir 'my game'
    cp "$town" 'my game/town.so'
    printf '%s\r\n' $'\xef\xbb\xbf; '"$(printf %0500d 0)" '[ Lumina ]' 'MODULE = town.so' '  Headless: Yes ; indented' \
        $'\tTick_Rate=250 # a second' "control = $(printf './%.0s' {1..20})../control" "log-file = $(printf './%.0s' {1..200})a b.log" \
        '' '[settings]' '# about it' 'motto = " a ; b # c" ; kept' 'Top-Speed = 2.5' 'server =' >'my game/server.conf'
    printf 'wind = 1, 2, 3' >>'my game/server.conf'
    launch "$lumina_run" --config 'my game/server.conf'
    require_equal "$(ctl get motto)|$(ctl get top_speed)|$(ctl get wind)" ' a ; b # c|2.5|1 2 3'
    stop
    require_contains 'my game/a b.log' listening
}

test_path_may_begin_in_the_home_folder() {
    mkdir home
    echo 'save = ~/last.sav' >a.conf
    HOME=$PWD/home lumina --ticks 0 --config a.conf "$town"
    test -s home/last.sav
}

test_every_option_is_a_key() {
    local typed_only='help|version|config|set|new|seek|until|history|diff'
    for option in $("$lumina_run" --help | sed -n 's/^  --\([a-z-]*\).*/\1/p' | grep -vxE "$typed_only"); do
        echo "$option =" | require_refusal "bad.conf:1: $option "
    done
}

test_command_line_wins() {
    build_module echo <<<'static lum_status start(lum_engine *engine)
{
    for (size_t i = 0; lum_engine_argument(engine, i); i++)
        printf("[%s]", lum_engine_argument(engine, i));
    return LUM_OK;
}
LUM_MODULE(.name = "echo", .start = start);'
    printf '%s\n' module=echo.so 'argument = a b' 'argument = c' ticks=3 fast=on hash=true resume=yes >a.conf
    [[ $(lumina --config a.conf) == '[a b][c]tick 3 hash '* ]]
    [[ $(lumina --ticks 5 --config a.conf --save a.sav echo.so) == '[a b][c]tick 5 hash '* ]]
    require_equal "$(lumina --config a.conf --hash=no echo.so d)" '[d]'
    [[ $(lumina --config a.conf --load a.sav) == 'tick 8 hash '* ]]

    printf '%s\n' state-dir=home record=run.replay '[settings]' floor=1 top_speed=2 >b.conf
    serve --set floor=3 --config b.conf
    require_equal "$(ctl get floor) $(ctl get top_speed)" '3 2'
    ctl set seats 9
    stop
    lumina --fast --config b.conf --replay run.replay "$town"
    serve --config b.conf
    require_equal "$(ctl get floor) $(ctl get seats)" '1 9'
    stop
}

test_error_names_the_file_the_line_and_the_nearest_choice() {
    printf '\r\n\r\ntickrate = 3' | require_refusal 'bad.conf:3: unknown key "tickrate"; did you mean tick-rate?'
    echo 'on-hang = abrot' | require_refusal 'bad.conf:1: on-hang takes report|abort, not "abrot"; did you mean abort?'
    echo 'log-level = net=warnign' | require_refusal 'did you mean warning?'
    echo 'ticks = -1' | require_refusal 'bad.conf:1: ticks takes a whole number from 0'
    echo 'listen = host:99999' | require_refusal 'bad.conf:1: listen: '
    echo 'top_speed = 3' | require_refusal 'belong under [settings]'
    printf '[setings]\nfloor=1' | require_refusal 'bad.conf:2: floor is in the unknown section [setings]; did you mean settings?'
    printf '[settings]\nflor=1' | require_refusal 'bad.conf:2: unknown setting "flor"; did you mean floor?'
    printf '[settings]\n\nchurn=ture' | require_refusal 'bad.conf:3: churn takes yes or no, not "ture"; did you mean true?'
    printf 'seed=1\nSeed=2' | require_refusal 'bad.conf:2: Seed has been given on line 1 already'
    printf 'seed=1\nfast\n' | require_refusal 'bad.conf:2: the line is neither'
    echo 'save = "a' | require_refusal 'bad.conf:1: a quote is not closed'
    printf 'save = %05000d' 0 | require_refusal 'bad.conf:1: the line has more than 4095 bytes'
    printf 'argument = %d\n' {1..1025} | require_refusal 'bad.conf:1025: a file has at most 1024 keys'
    printf '\xff\xfes\0e\0' | require_refusal 'save it as UTF-8'
    echo $'\e[2J = 1' | require_refusal 'unknown key "\x1b[2J"'
    for file in missing.conf . /dev/zero; do
        require_status 2 lumina --config "$file" "$town"
        require_contains stderr "$file"
    done
    require_status 2 lumina --set floor "$town"
    require_contains stderr '--set takes NAME=VALUE'
}

test_sighup_takes_a_good_file_whole_and_a_bad_one_not_at_all() {
    printf '%s\n' '[settings]' floor=1 motto=old top_speed=2 >a.conf
    serve --config a.conf --set top_speed=4 --record run.replay --tick-rate 500
    printf '%s\n' log-level=debug '[settings]' floor=2 motto=new wind=1 >a.conf
    kill -HUP "$server"
    await grep -q 'the old configuration stays: a.conf:5: wind takes 3 numbers' server.err
    printf '%s\n' log-level=debug log-file=missing/a.log '[settings]' floor=2 >a.conf
    require_status 1 ctl reload config
    ctl health
    require_equal "$(ctl get floor) $(ctl get motto) $(ctl log-level)" '1 old info'

    printf '%s\n' log-level=debug workers=3 log-file=new.log autosave=0.01 '[settings]' floor=2 top_speed=3 >a.conf
    kill -HUP "$server"
    await says 2 get floor
    require_equal "$(ctl get motto) $(ctl get top_speed) $(ctl log-level)" 'a "b" 4 debug'
    await compgen -G 'data/lumina/saves/town/autosave-*.sav'
    stop
    require_contains new.log 'it takes a restart to change workers'
    lumina --fast --replay run.replay "$town"
}

run_tests
