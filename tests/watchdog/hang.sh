#!/usr/bin/env bash
# Hang reports from a program with no engine.
# shellcheck source=tests/watchdog/patient.sh
. "$(dirname "$0")/patient.sh"

# build_spinner OUTPUT OPTION...
build_spinner() {
    cat >module.c <<'END'
static __attribute__((noinline)) void whirl(volatile _Bool *spinning)
{
    for (;;) *spinning = 1; /* module spins */
}
void enter(volatile _Bool *spinning) { whirl(spinning); }
END
    $CC -O2 -shared -fPIC -Wl,--build-id module.c -o "$@"
}

test_spin_is_blamed_on_its_line_and_its_caller() {
    hangs spin
    require_contains finding 'thread "main" is running'
    require_blamed churn 'main spins'
    require_contains finding ", from spin ($(line_of 'calls the spinner'))"
    (($(wc -l <finding) <= 5))
}

test_file_holds_the_report_with_the_log_and_the_trace_beside_it() {
    hangs spin
    require_equal "$(sed -n '/^==== hang report/,/^trace in /p' stderr)" "$(cat reports/*-hang.txt)"
    require_contains stderr "saved as $(realpath reports/*-hang.txt)"
    require_match reports/*-hang.txt '^  .* game: the last words$'
    require_contains reports/*-hang.trace.json '"the open zone"'
    require_equal "$(stat -c %a reports/*-hang.txt)" 600
}

test_each_stall_gets_one_report_and_a_note_of_its_recovery() {
    require_status 0 "$patient" two_stalls
    require_count stderr '^==== hang report' 2
    require_count stderr '^[^ ].* watchdog: recovered after ' 2
    require_equal "$(tail -qn 1 reports/*.txt | grep -c '^recovered after ')" 2
}

test_long_task_is_named_once_it_outruns_its_extension() {
    hangs outrun_extension
    require_contains finding 'long task "bake the lights" has used up its extra 30 ms'
}

test_spinning_job_is_blamed_for_the_wait_on_it() {
    for workers in 0 2; do
        hangs job_spins "$workers"
        require_contains finding 'job "think" is running on thread "'
        require_blamed think 'job spins'
        require_match stderr '^  thread .*, running job "think"'
    done
}

test_job_that_runs_meanwhile_is_shown_when_a_wait_has_no_known_cause() {
    hangs busy_bystander
    require_match finding '^thread "main" has waited .* for event "door"$'
    require_contains finding 'meanwhile job "think" is running'
    require_blamed think 'job spins'
}

test_lost_signal_is_blamed_on_the_wait() {
    hangs lost_signal
    require_blamed await_jobs 'main waits'
    require_match finding '^an unnamed job \(guard\) has waited [0-9.]+ m?s for event "door"$'
    require_blamed guard 'guard waits'
    require_lacks finding deadlock
}

test_cycle_of_mutexes_is_told_once() {
    for workers in 0 1 8; do
        hangs mutex_cycle "$workers"
        require_contains finding \
            'deadlock: job "save" holds mutex "inventory" and waits for mutex "world", held by job "load"'
        require_contains finding \
            'deadlock: job "load" holds mutex "world" and waits for mutex "inventory", held by job "save"'
        require_count finding '^deadlock' 2
        require_blamed save 'save waits'
        require_blamed load 'load waits'
        require_match stderr '^  fiber [0-9]+: job "save", waiting .* for mutex "world", holding mutex "inventory"$'
    done
}

test_cycle_with_a_timeout_is_no_deadlock() {
    hangs timed_cycle
    require_lacks finding deadlock
    require_match finding 'has waited .* for mutex "[a-z]+", held by job'
    require_contains stderr 'for mutex "inventory" with a timeout'
}

test_cycle_is_followed_through_a_read_lock() {
    hangs rwlock_cycle
    require_contains finding \
        'deadlock: job "dig" holds mutex "world" and waits for rwlock "map", held for reading by job "survey"'
}

test_cycle_is_followed_through_a_job_on_its_waiters_stack() {
    hangs inlined_cycle 0
    require_contains finding 'deadlock: job "parent" holds mutex "world" and waits for job "child", which it runs itself'
    require_contains finding 'deadlock: job "child" waits for mutex "world", held by job "parent"'
    require_blamed parent 'parent waits'
    require_blamed want_world 'child waits'
}

test_cycle_is_followed_through_counters_futures_and_waiting_for_all() {
    local ailment ending
    while read -r ailment ending; do
        hangs "$ailment" </dev/null
        require_contains finding "deadlock: thread \"main\" holds mutex \"world\" and waits for $ending"
        require_contains finding 'waits for mutex "world", held by thread "main"'
    done <<'END'
counter_cycle a counter, which needs job "child"
follower_cycle a counter, which needs job "child"
future_cycle future "level", which needs job "level"
wait_all_cycle all jobs, among them job "child"
END
}

test_cycle_is_followed_through_a_serial_queue_which_reports_its_state() {
    hangs serial_cycle
    require_contains finding \
        'deadlock: thread "main" holds mutex "world" and waits for serial queue "drain", which is running job "upload"'
    require_contains stderr 'serial queue "drain": running; 2 submitted, 0 completed; in flight: command "upload"'
}

test_long_cycle_stays_short() {
    hangs long_cycle
    require_contains finding 'deadlock: and so on, round a cycle of 2000'
    (($(wc -l <finding) < 40))
}

test_ten_thousand_like_fibers_take_one_stack() {
    hangs crowd
    require_match stderr '^  10000 fibers: job "villager", waiting up to .* for event "door"$'
    require_count stderr '^      guard \(' 1
    (($(wc -l <stderr) < 150))
}

test_fibers_with_one_stack_and_many_names_stay_short() {
    hangs crowd_with_names
    require_count stderr '^  fiber [0-9]+: job "chunk ' 6
    require_contains stderr '  and 994 more with this stack'
}

test_foreign_threads_are_listed_even_if_they_block_signals() {
    hangs foreign_threads
    require_match finding '^thread "main" is in .*pause$'
    require_match stderr '^  thread "reader" \([0-9]+\)$'
    require_match stderr "^      read_nothing \(.*$(line_of 'foreign thread reads')\)"
    require_match stderr '^  thread "deaf" \([0-9]+\), not answering: kernel state S \(sleeping\).*signals blocked$'
    require_match stderr "^      shun_signals \(.*$(line_of 'deaf thread sleeps')\)"
}

test_hostile_names_stay_text() {
    hangs hostile_names
    require_contains stderr 'job "%s%n\n==== forged \x1b[2J\xff", waiting'
    require_contains stderr 'event "\u202e\r\x07"'
    require_contains stderr 'thread "\x1b[2J\n) %s"'
    require_contains stderr 'long task "task\x1b[2J\n"'
    require_contains stderr '-- title\x1b[2J\n --'
    require_count stderr '^====' 2
    require_count stderr '[[:cntrl:]]' 0
    require_count stderr '.{600}' 0
    iconv -f UTF-8 -t UTF-8 stderr >/dev/null
}

test_stripped_module_gives_the_offset_and_build_id_that_find_the_line() {
    local offset id
    needs addr2line readelf strip
    build_spinner full.so -g
    strip -o module.so full.so
    hangs module_spins
    id=$(readelf -n module.so | sed -n 's/.*Build ID: //p')
    offset=$(sed -n "s/^    at module.so+\(0x[0-9a-f]*\), build id $id\$/\1/p" finding)
    addr2line -f -s -e full.so "${offset:?$(cat finding)}" >answer
    require_contains answer whirl
    require_contains answer "$(line_of 'module spins' module.c)"
    require_match stderr "^  $PWD/module.so at 0x[0-9a-f]+, build id $id\$"
}

test_module_without_debug_information_gives_the_function() {
    build_spinner module.so
    hangs module_spins
    require_match finding '^    at whirl[.a-z0-9]* \(module.so\+0x[0-9a-f]+, build id [0-9a-f]+\)$'
}

test_debug_file_beside_a_stripped_module_gives_the_line() {
    needs objcopy
    build_spinner full.so -g
    objcopy --only-keep-debug full.so module.debug
    objcopy --strip-all --add-gnu-debuglink=module.debug full.so module.so
    hangs module_spins
    require_blamed whirl 'module spins' module.c
}

test_module_that_has_been_rebuilt_lends_no_wrong_names() {
    build_spinner module.so -g
    build_spinner other.so -g -Dwhirl=innocent
    AFTER_LOADING='mv other.so module.so' hangs module_spins
    require_contains finding '    at module.so+0x'
    require_contains stderr 'the file has changed since it was loaded'
    require_lacks stderr innocent
}

run_tests
