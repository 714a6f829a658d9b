# LUM_CHECK_CXX: sets $have_cxx. Only some drivers need C++, and AC_PROG_CXX names a compiler even when there is none.
AC_DEFUN([LUM_CHECK_CXX], [
AC_MSG_CHECKING([whether $CXX builds C++17])
AC_LANG_PUSH([C++])
saved_CXXFLAGS=$CXXFLAGS
CXXFLAGS="-std=gnu++17 $CXXFLAGS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string_view>]], [[return std::string_view().size();]])],
               [have_cxx=yes], [have_cxx=no])
CXXFLAGS=$saved_CXXFLAGS
AC_LANG_POP([C++])
AC_MSG_RESULT([$have_cxx])
])
