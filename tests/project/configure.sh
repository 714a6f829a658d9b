#!/usr/bin/env bash
# What only the tests and the benchmarks need is optional, and its absence is explained.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

test_without_check_and_cxx_configure_succeeds_but_check_and_bench_fail() {
    # A tree of links, because a source folder that is itself configured cannot be configured from elsewhere.
    ln -s "$top_srcdir"/{configure,configure.ac,aclocal.m4,*.in,*.am,lib,bin,tests,man,contrib} .
    cat >pkg-config <<'END'
#!/bin/sh
case $* in *check*) exit 1 ;; esac
exec pkg-config "$@"
END
    chmod +x pkg-config
    unset MAKEFLAGS
    mkdir build
    cd build || exit
    ../configure -q --disable-dependency-tracking PKG_CONFIG="$OLDPWD/pkg-config" CXX=no

    require_status 2 "$MAKE" -o all-am -o Makefile check TESTS=
    require_contains stderr 'make check needs the Check library'
    require_status 2 "$MAKE" -s -o Makefile bench
    require_contains stderr 'make bench needs a C++17 compiler'
    require_equal "$(<stdout)" ''
}

test_missing_peer_is_named() {
    needs "${CXX%% *}"
    mkdir include
    touch include/{string_view,omp.h}
    # shellcheck disable=SC2086
    require_status 1 bash "$top_srcdir/contrib/bench/require-peers" $CXX -nostdinc -Iinclude
    require_contains stderr libtbb-dev
    require_contains stderr libboost-fiber-dev
    require_lacks stderr OpenMP
}

run_tests
