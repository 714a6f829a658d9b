# LUM_REQUIRED_FLAGS: sets REQUIRED_FLAGS to the flags that Lumina and every module are built with. A fused multiply-add
# rounds differently from one processor to the next, and a large frame could step over a stack's guard pages.
# Some compilers lack the second flag for some processors, and only warn of it.
AC_DEFUN([LUM_REQUIRED_FLAGS], [
REQUIRED_FLAGS=-ffp-contract=off
AC_MSG_CHECKING([whether $CC takes -fstack-clash-protection])
saved_CFLAGS=$CFLAGS
CFLAGS="-Werror -fstack-clash-protection"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int probe;]])],
                  [AC_MSG_RESULT([yes]); REQUIRED_FLAGS="$REQUIRED_FLAGS -fstack-clash-protection"],
                  [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS
AC_SUBST([REQUIRED_FLAGS])
])
