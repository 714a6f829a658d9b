#!/usr/bin/env bash
# The core builds for aarch64 without a warning, and its tests pass under qemu-user. So do the files of each release,
# which were made on x86-64. The libraries are Debian's, unpacked in the current folder.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

sysroot=$PWD/sysroot
programs=(tests/test-{base,log,trace,job,io,world,engine})

apt_for_arm() {
    apt-get -q -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$PWD/apt" -o "Dir::Cache=$PWD/apt" \
        -o Dir::State::status=/dev/null -o Debug::NoLocking=true "$@"
}

make_sysroot() {
    local package link
    mkdir -p apt/{lists,archives}/partial "$sysroot"
    logged apt.log apt_for_arm update
    logged apt.log apt_for_arm install -y --download-only --no-install-recommends \
        libc6-dev liburing-dev libunwind-dev libdw-dev libinih-dev libsleef-dev check
    for package in apt/archives/*.deb; do
        dpkg-deb -x "$package" "$sysroot"
    done
    find "$sysroot" -lname '/*' | while read -r link; do
        ln -sfn "$sysroot$(readlink "$link")" "$link"
    done
}

[[ -d $sysroot ]] || make_sysroot
export PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig PKG_CONFIG_PATH=
export QEMU_LD_PREFIX=$sysroot
mapfile -t options < <(each_driver no)
logged configure.log "$root/configure" --host=aarch64-linux-gnu --enable-werror "${options[@]}" \
    "CC=aarch64-linux-gnu-gcc --sysroot=$sysroot" "CPPFLAGS=-include $root/tests/packaging/fenced.h" \
    "LDFLAGS=-Wl,-rpath-link,$sysroot/usr/lib/aarch64-linux-gnu:$sysroot/lib/aarch64-linux-gnu"
logged make.log make
logged check.log make check TESTS="${programs[*]}" LOG_COMPILER=qemu-aarch64
summarize check.log
! skip_reasons check.log | grep -vx 'seccomp is not available' || die 'no test may skip for that reason'

for release in "$root"/tests/released/*/; do
    cp -f "$release"/ants.* .
    aarch64-linux-gnu-gcc -O2 -shared -fPIC -I"$release/include" "$release/module.c" -o ants.so
    while IFS='|' read -r arguments expected; do
        # shellcheck disable=SC2086
        got=$(XDG_STATE_HOME=$PWD qemu-aarch64 -E LD_LIBRARY_PATH=lib/.libs bin/.libs/lumina-run --headless $arguments ants.so)
        [[ $(paste -sd '|' <<<"$got") == "$expected" ]] || die "$arguments printed:" "$got" 'and not:' "$expected"
    done <"$release/runs"
done
