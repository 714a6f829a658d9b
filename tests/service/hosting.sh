#!/usr/bin/env bash
# Hosting and joining while a game runs, and whom each side trusts: keys, certificates and passwords.
# shellcheck source=tests/service/server.sh
. "$(dirname "$0")/server.sh"

lobby=$top_builddir/tests/.libs/lobby.so

# player NAME OPTION...: a game at its menu, whose output goes to NAME.out and NAME.err.
player() {
    "$lumina_run" --headless --workers 0 --tick-rate 200 --control "$1" "${@:2}" "$lobby" >"$1.out" 2>"$1.err" &
    await tell "$1" health >/dev/null 2>&1
}

# tell NAME WORD...
tell() {
    ctl --socket "$@"
}

# host NAME ADDRESS [PASSWORD]: sets $address to the one that it gives out.
host() {
    tell "$1" leave
    await is_at_menu "$1"
    tell "$1" host "${@:2}"
    await tell "$1" address >/dev/null 2>&1
    address=$(tell "$1" address)
}

is_at_menu() {
    ! tell "$1" address >/dev/null 2>&1
}

# join NAME ADDRESS [PASSWORD]: from the menu. Prints what comes of it.
join() {
    local count
    tell "$1" leave
    tell "$1" health >/dev/null
    tell "$1" health >/dev/null
    count=$(wc -l <"$1.out")
    tell "$1" join "${@:2}"
    await has_lines $((count + 1)) "$1.out" .
    sed -n "$((count + 1))s/^server //p" "$1.out"
}

given_address() {
    sed -n 's/.*players join at //p' "$1"
}

# fingerprint_of KEY
fingerprint_of() {
    openssl pkey -in "$1" -pubout -outform DER | sha256sum | cut -c -32
}

# certify NAME OPTION...: makes NAME.key and NAME.pem.
certify() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" -keyout "$1.key" -out "$1.pem" \
        "${@:2}" 2>/dev/null
}

test_game_hosts_joins_and_leaves_while_it_runs_and_that_replays() {
    player ann --record ann.replay
    player bo
    host ann 0
    require_equal "$(join bo "$address")" connected
    tell bo host 0
    await grep -q 'client disconnected' ann.out
    await tell bo address
    tell ann join "$(tell bo address)"
    await grep -q 'server connected' ann.out
    is_at_menu ann
    tell bo leave
    await grep -q 'server disconnected' ann.out
    await grep -q 'client disconnected' bo.out
    require_equal "$(LUMINA_SOCKET=bo figure port) $(LUMINA_SOCKET=bo figure clients)" '0 0'
    require_equal "$(xargs <bo.out)" 'server connected server disconnected client connected client disconnected'
    tell ann stop
    tell bo stop
    wait
    require_status 0 lumina --fast --replay ann.replay "$lobby"
    require_equal "$(<stdout)" "$(<ann.out)"
    require_lacks stderr listening
}

test_reload_keeps_a_game_hosting_that_has_begun_to_while_it_runs() {
    player ann
    player bo
    host ann 0 sesame
    require_equal "$(join bo "$address" sesame)" connected
    tell ann reload
    require_equal "$(tell ann address) $(<ann.out)" "$address client connected"
    require_equal "$(join bo "$address")" 'wrong password'
    host ann 0
    require_equal "$(join bo "$address")" connected
}

test_game_hears_that_it_cannot_listen_and_a_tick_cannot_read_the_address() {
    player ann
    player bo
    host ann 0
    tell bo host "${address%/*}"
    await grep -qx 'server cannot listen' bo.out
    await grep -q "cannot listen on ${address%/*}: .*in use" bo.err
    require_status 1 tell bo address
    require_contains stderr 'is not listening'
    require_status 2 tell bo host "$address"
    require_contains stderr 'is an address to join'
    require_status 1 tell ann peek
    require_contains stderr 'the simulation must not depend on'
}

test_server_keeps_its_key_to_itself_and_from_run_to_run() {
    needs openssl
    (umask 0 && lumina --ticks 0 --state-dir home "$town" 2>first)
    require_equal "$(stat -c %a home/server.key)" 600
    [[ $(given_address first) == 127.0.0.1:*/"$(fingerprint_of home/server.key)" ]]
    chmod 664 home/server.key
    lumina --ticks 0 --state-dir home "$town" 2>second
    require_contains second "/$(fingerprint_of home/server.key)"
    require_equal "$(stat -c %a home/server.key) $(given_address second | cut -d/ -f2)" \
        "600 $(given_address first | cut -d/ -f2)"

    lumina --ticks 0 "$town" 2>third
    require_equal "$(stat -c %a state/lumina/keys{,/town.key} | xargs)" '700 600'
    require_contains third "/$(fingerprint_of state/lumina/keys/town.key)"
}

test_damaged_key_stops_the_server_and_is_left_alone() {
    mkdir home
    echo damaged >home/server.key
    require_status 1 lumina --ticks 0 --state-dir home "$town"
    require_contains stderr 'cannot use "home/server.key": the key is not a private one in PEM'
    require_equal "$(<home/server.key)" damaged
}

test_server_with_no_place_for_its_key_starts_and_says_so() {
    touch file
    XDG_STATE_HOME=$PWD/file require_status 0 lumina --ticks 0 "$town"
    require_contains stderr 'its fingerprint will change at the next start'
    require_contains stderr 'players join at'
}

test_client_refuses_a_server_with_another_fingerprint() {
    player ann --state-dir ann.state
    player impostor
    player bo
    host ann 0
    fingerprint=${address#*/}
    require_equal "$(join bo "$address")" connected
    host impostor 0
    require_equal "$(join bo "${address%/*}/$fingerprint")" 'not trusted'
    await grep -q 'its key does not have the fingerprint' bo.err
    require_equal "$(<impostor.out)" ''
    require_equal "$(join bo "${address%/*}")" connected
}

test_only_a_client_that_knows_the_password_gets_in() {
    player ann
    player bo
    host ann 0 sesame
    require_equal "$(join bo "$address")" 'wrong password'
    require_equal "$(join bo "$address" sesam)" 'wrong password'
    require_equal "$(<ann.out)" ''
    require_equal "$(join bo "$address" sesame)" connected

    tell ann host 0 changed
    tell ann health
    require_equal "$(tell ann address) $(LUMINA_SOCKET=ann figure clients)" "$address 1"
    require_equal "$(join bo "$address" sesame)" 'wrong password'
}

test_client_with_a_password_sends_nothing_to_a_server_that_it_cannot_verify() {
    player impostor
    player bo
    host impostor 0
    require_equal "$(join bo "${address%/*}" sesame)" 'not trusted'
    await grep -q 'an impostor could learn the password' bo.err
    require_equal "$(LUMINA_SOCKET=bo figure sent_bytes)" 0
}

test_password_file_protects_a_game_that_knows_of_no_passwords() {
    printf 'open sesame\n' >unix
    printf '\xef\xbb\xbfopen sesame\r\n' >windows
    serve --password-file unix
    await grep -q 'players join at' server.err
    port=$(given_address server.err)
    require_equal "$(client)" 'wrong password'
    require_equal "$(client --password-file windows --set greetings=3 | xargs)" 'connected 3 echoes disconnected'
    stop
    echo >empty
    require_status 1 lumina --ticks 0 --password-file empty "$town"
    require_contains stderr 'must be a password of 1 to 255 bytes'
    require_status 1 lumina --ticks 0 --password-file missing "$town"
    require_contains stderr 'cannot read "missing"'
}

test_certificate_is_verified_by_its_authority_and_its_name() {
    needs openssl
    certify authority
    certify other
    certify game -CA authority.pem -CAkey authority.key -addext subjectAltName=DNS:localhost
    player ann --net-key game.key --net-cert game.pem
    player bo --net-ca authority.pem
    player cy --net-ca other.pem
    host ann 0 sesame
    port=$(LUMINA_SOCKET=ann figure port)
    require_equal "$(join bo "localhost:$port/ca" sesame)" connected
    require_equal "$(join bo "127.0.0.1:$port/ca" sesame)" 'not trusted'
    await grep -q 'its certificate is for another name' bo.err
    require_equal "$(join cy "localhost:$port/ca" sesame)" 'not trusted'
    await grep -q 'its certificate is from no authority that is known here' cy.err
    require_equal "$(join cy "$port/$(fingerprint_of game.key)" sesame)" connected

    player di
    require_equal "$(join di "localhost:$port/ca")" 'not trusted'
    require_status 1 lumina --ticks 0 --net-key other.key --net-cert game.pem "$town"
    require_contains stderr 'does not go with the key'
    require_status 1 lumina --ticks 0 --net-cert game.pem "$town"
    require_contains stderr '--net-cert needs --net-key'
}

# In a network of its own, which has only loopback.
test_server_on_a_wildcard_answers_each_client_from_the_address_that_it_has_called() {
    if [[ -z ${is_isolated-} ]]; then
        needs unshare
        unshare --user --map-root-user --net true || skip 'this user cannot make namespaces'
        is_isolated=1 tap_test=${FUNCNAME[0]#test_} exec unshare --user --map-root-user --net "$stand_in" isolated \
            bash "$tap_script"
    fi
    player ann
    player bo
    host ann 0.0.0.0:7777
    require_equal "${address%/*}" "$HOSTNAME:7777"
    require_equal "$(join bo "127.0.0.2:7777/${address#*/}")" connected
    require_equal "$(join bo 0.0.0.0:7777)" connected
    grep -qs ' lo$' /proc/net/if_inet6 || skip 'this kernel has no IPv6'
    host ann '[::1]:7777'
    require_equal "${address%/*} $(join bo "$address")" '[::1]:7777 connected'
    host ann '[::]:7777'
    for name in '[::1]' 127.0.0.2; do
        require_equal "$(join bo "$name:7777/${address#*/}")" connected
    done
}

has_three_posters() {
    tell bo post
    has_lines 3 ann.out poster
}

test_largest_unreliable_message_arrives_whole() {
    player ann
    player bo
    host ann 0
    require_equal "$(join bo "$address")" connected
    await has_three_posters
    grep poster ann.out | sort -cu -k 2n
}

test_simulated_link_has_the_round_trip_that_is_asked_for() {
    player ann
    player bo --net-sim rtt=200
    host ann 0
    require_equal "$(join bo "$address")" connected
    (($(tell bo rtt) >= 150))
    tell bo stop
    await grep -q 'client disconnected' ann.out
    require_status 2 lumina --net-sim rtt=1,los=2 "$lobby"
    require_contains stderr 'did you mean loss?'
}

run_tests
