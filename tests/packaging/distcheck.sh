#!/usr/bin/env bash
# `make distcheck` passes. With the argument "all" it has every driver, and nothing may skip. With "none" it has no
# driver and no C++ compiler, and only the lack of those may make a test skip.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

case ${1-} in
all)
    mapfile -t options < <(each_driver yes)
    excuses='^$'
    ;;
none)
    mapfile -t options < <(each_driver no)
    excuses='^the [a-z]* driver is not built$\|^g++ is not installed$\|^clang++ is not installed$'
    unset CXX
    hide_programs '.*\+\+.*|CC'
    ! command -v c++ g++ clang++ || die 'a C++ compiler is still on the PATH'

    # The libraries of the drivers in C++ are here, and must not be taken for enough.
    logged auto.log "$root/configure"
    [[ $(grep -cE '^ *(draco|imgui|bullet|recast|glslang) driver +no ' auto.log) == 5 ]] || die 'a driver in C++ was left on'
    ;;
*)
    die "Usage: $0 all|none"
    ;;
esac

logged configure.log "$root/configure" "${options[@]}"
logged distcheck.log make distcheck DISTCHECK_CONFIGURE_FLAGS="${options[*]}" VERBOSE=1
summarize distcheck.log
! skip_reasons distcheck.log | grep -v "$excuses" || die 'no test may skip for that reason'
