#!/usr/bin/env bash
# A clone of HEAD built with gcc, and its tarball built with clang and without the autotools, install under odd
# prefixes. What is installed needs neither the source nor LD_LIBRARY_PATH, and nor does what pkg-config builds on it.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

here=$PWD
mapfile -t options < <(each_driver yes)
options+=(--enable-werror "CFLAGS=${CFLAGS:--O1}" "CXXFLAGS=${CXXFLAGS:--O1}")
export XDG_STATE_HOME=$here/state XDG_DATA_HOME=$here/data XDG_CACHE_HOME=$here/cache
unset DISPLAY WAYLAND_DISPLAY

# install_with OPTION...
install_with() {
    logged "$here/configure.log" ./configure "${options[@]}" "$@"
    logged "$here/make.log" make
    logged "$here/install.log" make install
}

# check_copy BINDIR LIBDIR C-COMPILER C++-COMPILER. A Makefile, unlike a shell, undoes pkg-config's escapes.
# shellcheck disable=SC2016
check_copy() (
    cd "$(mktemp -d "$here/game.XXX")"
    export PKG_CONFIG_PATH=$2/pkgconfig PATH=$1:$PATH
    [[ $(lumina-run --version) == *" $(pkg-config --modversion lumina)" ]] || die "the versions differ in $1"
    [[ $(lumina-ctl --version) == lumina-ctl* ]]

    sed -n '/^```c$/,/^```$/{/^```/!p}' "$root/README.md" >game.c
    printf '%s\n' '#include <lumina.h>' '#include <stdio.h>' 'int main(void) { return puts(lum_version()) < 0; }' |
        tee in-c.c >in-cxx.cpp
    printf '%s\n' 'flags := $(shell pkg-config --cflags --libs lumina)' 'all: game.so in-c in-cxx' \
        'game.so: game.c; $(CC) -shared -fPIC $< $(flags) -o $@' 'in-c: in-c.c; $(CC) $< $(flags) -o $@' \
        'in-cxx: in-cxx.cpp; $(CXX) $< $(flags) -o $@' >Makefile
    make -s CC="$3" CXX="$4"
    [[ $(./in-c) == "$(pkg-config --modversion lumina)" && $(./in-cxx) == "$(./in-c)" ]] || die "no program runs on $2"

    lumina-run --headless --fast --ticks 60 --hash --validate game.so 2>game.log | grep -Eqx 'tick 60 hash [0-9a-f]{16}' ||
        die "the README's module does not run on $2:" "$(<game.log)"
    LD_DEBUG=files logged cube.log lumina-run --headless --fast --ticks 1 --screenshot cube.png cube
    for file in liblumina.so lumina/examples/cube.so lumina/drivers/{model,png,vulkan}.so; do
        grep -qF "calling init: $2/$file" cube.log || die "the demo did not load $2/$file"
    done
    [[ -s cube.png ]]
    echo "$2 works"
)

# check_refusal OPTION FOLDER
check_refusal() {
    ! ./configure "--$1=$2" >"$here/refusal.log" 2>&1 || die "configure accepted --$1=$2"
    [[ $(<"$here/refusal.log") == "configure: error: libtool cannot install in \"$2\": choose a $1 with no spaces"* ]] ||
        die "--$1=$2 was not refused at once:" "$(<"$here/refusal.log")"
}

git clone -q "file://$root" clone
cd clone
logged ../autoreconf.log autoreconf -i
for character in ' ' $'\t' $'\n' \" \' \\ \$ \` \# \& \; : ',' % \| \( \* \[ \< \! \{; do
    check_refusal prefix "$here/my${character}games"
done
check_refusal libdir "$here/my libraries"

install_with CC=gcc CXX=g++ --prefix="$here/plain"
# The same build folder, with no `make clean`.
install_with CC=gcc CXX=g++ --prefix="$here/.c++/-lumina_1.0@a=b~/" --libdir="$here/lib/far/away64"
logged ../dist.log make dist
[[ -z $(git status --porcelain) ]] || die 'the build leaves files that git does not ignore:' "$(git status --porcelain)"
mkdir ../tarball
tar -xf lumina-*.tar.xz -C ../tarball --strip-components=1
absent=$(git ls-files ':!.git*' | while read -r file; do [[ -e ../tarball/$file ]] || echo "$file"; done)
[[ -z $absent ]] || die 'the tarball lacks:' "$absent"

cd ..
hide_programs '(aclocal|autoconf|autoheader|autom4te|automake|autoreconf|libtoolize|git).*'
cd tarball
mkdir "$here/real"
ln -s real "$here/jeux-vidéo"
install_with CC=clang CXX=clang++ --prefix="$here/jeux-vidéo"
CC=clang CXX=clang++ logged ../headers.log bash tests/project/headers.sh
! grep SKIP ../headers.log || die 'the headers were not checked'

cd ..
mv tarball tarball.away
mv clone clone.away
check_copy "$here/plain/bin" "$here/plain/lib" gcc g++
mv plain plain.away
check_copy "$here/.c++/-lumina_1.0@a=b~/bin" "$here/lib/far/away64" gcc g++
check_copy "$here/jeux-vidéo/bin" "$here/jeux-vidéo/lib" clang clang++
