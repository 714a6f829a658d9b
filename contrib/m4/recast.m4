# LUM_CHECK_RECAST: sets $have_recast, RECAST_CFLAGS and RECAST_LIBS. Debian's package has no pkg-config file.
AC_DEFUN([LUM_CHECK_RECAST], [
AC_ARG_VAR([RECAST_CFLAGS], [C++ compiler flags for Recast and Detour])
AC_ARG_VAR([RECAST_LIBS], [linker flags for Recast and Detour])
: "${RECAST_CFLAGS=-I/usr/include/recastnavigation}" "${RECAST_LIBS=-lRecast -lDetour}"
AC_MSG_CHECKING([for Recast and Detour])
AC_LANG_PUSH([C++])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$RECAST_CFLAGS $CPPFLAGS" LIBS="$RECAST_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <DetourNavMesh.h>
#include <Recast.h>]], [[return !rcAllocPolyMesh() || !dtAllocNavMesh();]])],
               [have_recast=$have_cxx], [have_recast=no])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_LANG_POP([C++])
AC_MSG_RESULT([$have_recast])
])
