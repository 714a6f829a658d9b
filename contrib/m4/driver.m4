# LUM_DRIVER(NAME, PKG-CONFIG MODULES, DEBIAN PACKAGES, PURPOSE, [FURTHER TEST]): gives a driver
# --with-NAME=yes|no|auto and a line of $driver_summary. One that is not built joins $missing_drivers.
# For "png" it sets the conditional WITH_PNG, and PNG_CFLAGS and PNG_LIBS. With no modules, the test alone decides.
AC_DEFUN([LUM_DRIVER], [
m4_pushdef([UPPER], m4_toupper([$1]))
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=yes|no|auto], [the driver for $4])], [], [with_$1=auto])

AS_CASE([$with_$1],
    [no], [driver_note="turned off: no $4"],
    [yes|auto], [
        m4_ifblank([$2], [driver_found=yes], [PKG_CHECK_MODULES(UPPER, [$2], [driver_found=yes], [driver_found=no])])
        AS_IF([test $driver_found = yes && m4_default([$5], [true])], [with_$1=yes driver_note="$4"], [
            AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([the $1 driver needs m4_default([$2], [its library]) (on Debian: $3)])])
            with_$1=no driver_note="install $3 for $4"])],
    [AC_MSG_ERROR([--with-$1 takes yes, no or auto, not "$with_$1"])])

AS_IF([test "$with_$1" = no], [missing_drivers="$missing_drivers $1"])
AM_CONDITIONAL([WITH_]UPPER, [test "$with_$1" = yes])
driver_summary="$driver_summary
$(printf '    %-15s %-3s (%s)' "$1 driver" "$with_$1" "$driver_note")"
m4_popdef([UPPER])
])
