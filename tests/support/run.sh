# shellcheck shell=bash
# For shell tests that drive lumina-run. It brings tap.sh with it.
# shellcheck source=tests/support/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

# The build's programs, without libtool's wrappers, which take longer than most runs do.
export lumina_run=$top_builddir/bin/.libs/lumina-run lumina_ctl=$top_builddir/bin/.libs/lumina-ctl
export LD_LIBRARY_PATH=$top_builddir/lib/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# Reports, saves and preferences stay in the test's scratch folder.
export XDG_STATE_HOME=$PWD/state XDG_DATA_HOME=$PWD/data XDG_CONFIG_HOME=$PWD/config

# No test meets the user's own display, or their D-Bus, where PipeWire would ask for real-time priority.
unset DISPLAY WAYLAND_DISPLAY
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:

lumina() {
    "$lumina_run" --headless "$@"
}

# build_module NAME [FLAG...]: compiles the C on stdin into NAME.so, with the build's compiler and flags.
build_module() {
    local compiler flags
    read -ra compiler <<<"$CC"
    read -ra flags <<<"${CFLAGS--O2 -g}"
    { printf '#include <%s>\n' lumina.h stdio.h stdlib.h string.h unistd.h && echo '#line 1' && cat; } >"$1.c"
    "${compiler[@]}" "${flags[@]}" -shared -fPIC -Wall -Werror -I"$top_srcdir/lib/include" "$1.c" -o "$1.so" \
        -L"$top_builddir/lib/.libs" -llumina -lm "${@:2}"
}
