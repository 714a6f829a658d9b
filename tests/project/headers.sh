#!/usr/bin/env bash
# Each public header stands alone, in C11 and in C++17.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

include=$top_srcdir/lib/include
read -ra cc <<<"$CC"
read -ra cxx <<<"$CXX"

as_c() {
    "${cc[@]}" -x c -std=c11 -pedantic -Wall -Wextra -Wconversion -Werror -fsyntax-only -I"$include" "$@"
}

# Designated initializers are an extension before C++20, and g++ remarks on every field that they leave at zero.
as_cxx() {
    "${cxx[@]}" -x c++ -std=c++17 -Wall -Wextra -Wno-missing-field-initializers -Werror -fsyntax-only -I"$include" "$@"
}

# Prints a source that includes the header twice, and expands each descriptor macro that it defines.
user_of() {
    printf '#include <%s>\n' "$1" "$1"
    echo 'void take(const void *descriptor); void use(void) {'
    "${cc[@]}" -x c -E -dM -I"$include" "$include/$1" |
        sed -n 's/^#define \(LUM_[A-Z0-9_]*\)(\.\.\.) (*LUM_DESC(.*/take(\1());/p'
    echo '}'
}

# check_headers as_c|as_cxx
check_headers() {
    local header
    for header in "$include"/*.h "$include"/lumina/*.h; do
        user_of "${header#"$include"/}" >"uses-${header##*/}.c"
    done
    "$1" uses-*.c
}

check_umbrella() {
    local header
    for header in "$include"/lumina/*.h; do
        require_contains "$include/lumina.h" "#include <lumina/${header##*/}>"
    done
}

# plant LINE...: from here on, the public headers are api.h and one that holds these lines.
plant() {
    mkdir -p include/lumina
    cp "$top_srcdir/lib/include/lumina/api.h" include/lumina
    echo '#include <lumina/api.h>' >include/lumina.h
    printf '%s\n' '#ifndef PLANTED' '#define PLANTED' "$@" '#endif' >include/lumina/planted.h
    include=$PWD/include
}

test_each_header_compiles_alone_as_c11() {
    check_headers as_c
    as_c "$top_srcdir/tests/project/macros.c"
}

test_each_header_compiles_alone_as_cxx17() {
    needs "${cxx[0]}"
    check_headers as_cxx
    as_cxx "$top_srcdir/tests/project/macros.c"
}

# That is what clang takes unless it is told otherwise, up to version 15.
test_headers_and_their_macros_compile_as_cxx14() {
    needs "${cxx[0]}"
    as_cxx -std=c++14 "$top_srcdir/tests/project/macros.c"
}

test_lumina_h_includes_every_header() {
    check_umbrella
}

test_header_that_leans_on_another_or_on_gnu_c_is_caught() {
    for line in 'extern lum_engine *planted;' 'extern int planted[0];'; do
        plant "$line"
        require_status 1 check_headers as_c
        require_contains stderr planted.h
    done
}

test_descriptor_macro_that_only_c_accepts_is_caught() {
    needs "${cxx[0]}"
    plant '#include <lumina/api.h>' 'typedef struct { size_t size; int *slot; } planted;' \
        '#define LUM_PLANTED(...) LUM_DESC(planted, .slot = (void *)8, __VA_ARGS__)'
    check_headers as_c
    require_status 1 check_headers as_cxx
    require_contains stderr LUM_PLANTED
}

test_header_left_out_of_lumina_h_is_caught() {
    plant
    require_status 1 check_umbrella
    require_contains stderr planted.h
}

run_tests
