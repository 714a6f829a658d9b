#!/usr/bin/env bash
# contrib/quickstart, on a mock machine whose PATH holds no real package manager or build tool.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# mock PATH [BODY]: a program that records its call in the file "calls". The body finds the test's folder in $here.
mock() {
    printf '%s\n' '#!/bin/bash' "here='$PWD'" "echo \"${1##*/} \$*\" >>\"\$here/calls\"" "${2-}" >"$1"
    chmod +x "$1"
}

# A Debian machine that lacks nothing, on which the user is root. Packages and libraries are files in installed/.
# shellcheck disable=SC2016
make_machine() {
    local program kind name
    mkdir -p path installed tree/contrib tree/build/bin
    cp "$top_srcdir/contrib/quickstart" tree/contrib
    for program in bash cat dirname env grep ln mkdir nproc readlink realpath rm sed touch; do
        ln -s "$(command -v "$program")" path
    done
    while read -r kind name; do
        if [[ $kind == program ]]; then mock "path/$name"; else touch "installed/$name"; fi
    done < <(sed -En "s/^ +'[^ ]+ (program|library) ([^ ]+)'$/\1 \2/p" tree/contrib/quickstart)
    touch calls lists installed/{mesa-vulkan-drivers,fonts-dejavu-core,fonts-noto-core,vulkan-validationlayers}
    mock tree/configure 'touch Makefile'
    mock tree/build/bin/lumina-run 'echo demo'
    mock path/make 'echo building'
    mock path/id 'echo 0'
    mock path/sudo '"$@"'
    mock path/pkg-config '[[ -e $here/installed/$2 || -e $PKG_CONFIG_PATH/$2.pc ]]'
    mock path/dpkg-query 'compgen -G "$here/installed/$4" >/dev/null && echo installed || echo not-installed'
    mock path/apt-get 'case $* in
        *update) touch "$here/lists"; rm -f "$here/stale" ;;
        -s*) [[ -e $here/lists ]] ;;
        *) [[ -e $here/lists && ! -e $here/stale && ! -e $here/broken ]] ;;
        esac'
    mock path/dpkg-deb 'mkdir -p usr/lib/arch/pkgconfig
        ln -s libunwind.so.8 usr/lib/arch/libunwind.so
        echo prefix=/usr >usr/lib/arch/pkgconfig/libunwind.pc'
}

quickstart() {
    PATH=$PWD/path PKG_CONFIG_PATH='' tree/contrib/quickstart "$@"
}

require_installed() {
    require_equal "$(sed -n 's/^apt-get .* --no-remove //p' calls | sort -u)" "$1"
}

test_complete_machine_installs_nothing_and_prints_only_the_demo() {
    make_machine
    DISPLAY=:9 require_status 0 quickstart run
    require_equal "$(<stdout)" demo
    require_contains calls 'lumina-run islands'
    DISPLAY='' WAYLAND_DISPLAY='' require_status 0 quickstart run
    require_contains stdout "the picture is in $(pwd -P)/tree/build/islands.png"
    require_lacks calls apt-get
    require_contains calls 'lumina-run --headless --fast --ticks 700 --screenshot islands.png islands --bot'
}

test_only_what_the_command_lacks_is_installed() {
    make_machine
    rm installed/{libdw,check} path/jq
    quickstart run
    require_installed libdw-dev
    : >calls
    quickstart check
    require_installed 'libdw-dev check jq'
    require_contains calls 'configure'
    require_contains calls ' check VERBOSE=1'
    require_lacks calls update
    require_lacks calls sudo
}

test_further_packages_are_installed_without_a_build() {
    make_machine
    touch installed/clang
    quickstart packages clang shellcheck
    require_installed shellcheck
    require_lacks calls configure
}

test_empty_or_stale_lists_are_updated_once() {
    make_machine
    rm installed/libdw
    for spoil in 'rm lists' 'touch stale'; do
        : >calls
        $spoil
        quickstart run
        require_equal "$(grep -c update calls)" 1
    done
}

test_failed_install_stops_before_the_build() {
    make_machine
    rm installed/libdw
    touch broken
    require_status 1 quickstart run
    require_contains stderr 'could not install libdw-dev'
    require_lacks calls configure
}

test_other_users_go_through_sudo_or_are_told_what_to_run() {
    make_machine
    rm installed/libdw
    mock path/id 'echo 1000'
    quickstart run
    require_contains calls 'sudo env DEBIAN_FRONTEND=noninteractive apt-get'
    rm path/sudo
    require_status 1 quickstart run
    require_contains stderr 'as root, run: apt-get install libdw-dev'
}

test_llvm_libunwind_is_left_in_place() {
    make_machine
    mv installed/libunwind installed/libunwind-14-dev
    quickstart run
    require_installed libunwind8
    require_contains tree/build/libunwind/pkgconfig/libunwind.pc "prefix=$(pwd -P)/tree/build/libunwind/usr"
    require_equal "$(readlink tree/build/libunwind/usr/lib/arch/libunwind.so)" /usr/lib/arch/libunwind.so.8
    : >calls
    quickstart run
    require_lacks calls apt-get
}

test_other_systems_get_a_list_or_a_build() {
    make_machine
    rm path/{apt-get,dpkg-query,mandoc} installed/check
    require_status 1 quickstart check
    require_contains stderr 'the library check'
    require_contains stderr 'the program mandoc'
    require_lacks calls configure
    require_status 0 quickstart run
}

test_build_is_configured_again_only_when_check_has_arrived() {
    make_machine
    echo 'CHECK_LIBS = -lcheck' >tree/build/Makefile
    quickstart check
    require_lacks calls configure
    echo 'CHECK_LIBS = ' >tree/build/Makefile
    quickstart check
    require_contains calls configure
}

test_failing_tests_fail_the_command() {
    make_machine
    mock path/make '[[ $* != *check* ]] || exit 2'
    require_status 2 quickstart check
}

test_working_folder_may_have_spaces_but_the_source_folder_may_not() {
    make_machine
    mkdir 'my games'
    (cd 'my games' && PATH=$OLDPWD/path ../tree/contrib/quickstart run)
    mv tree 'my games'
    require_status 1 env PATH="$PWD/path" 'my games/tree/contrib/quickstart' run
    require_contains stderr 'without spaces'
}

test_wrong_call_gets_the_usage() {
    make_machine
    require_status 2 quickstart
    require_status 2 quickstart run away
    require_contains stderr Usage
}

run_tests
