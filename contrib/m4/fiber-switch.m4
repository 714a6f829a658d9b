# LUM_FIBER_SWITCH: chooses how one fiber hands its thread to another.
AC_DEFUN([LUM_FIBER_SWITCH], [
AC_ARG_WITH([fiber-switch],
    [AS_HELP_STRING([--with-fiber-switch=auto|native|swapcontext],
                    [native makes no system call and needs x86-64; swapcontext is portable])],
    [], [with_fiber_switch=auto])

AS_CASE([$with_fiber_switch:$host_cpu],
    [auto:x86_64|native:x86_64], [with_fiber_switch=native],
    [auto:*|swapcontext:*], [with_fiber_switch=swapcontext],
    [native:*], [AC_MSG_ERROR([there is no native fiber switch for $host_cpu: use --with-fiber-switch=swapcontext])],
    [AC_MSG_ERROR([--with-fiber-switch takes auto, native or swapcontext, not "$with_fiber_switch"])])

AM_CONDITIONAL([NATIVE_FIBER_SWITCH], [test "$with_fiber_switch" = native])
])
