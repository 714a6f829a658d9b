AC_PREREQ([2.69])
AC_INIT([Lumina], [1.1.0], [], [lumina])
AC_CONFIG_SRCDIR([lib/include/lumina.h])
AC_CONFIG_AUX_DIR([contrib/build-aux])
AC_CONFIG_MACRO_DIRS([contrib/m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
LUM_CHECK_FOLDERS
AC_CANONICAL_HOST

AM_INIT_AUTOMAKE([1.16 foreign subdir-objects dist-xz no-dist-gzip tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AS
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
LUM_RUN_PATH
LUM_CHECK_CXX

AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([Lumina runs on Linux only, and this is $host_os])])

PKG_CHECK_MODULES([URING], [liburing >= 2.1])
PKG_CHECK_MODULES([UNWIND], [libunwind])
PKG_CHECK_MODULES([DW], [libdw])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([SLEEF], [sleef >= 3.5])
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

LUM_FIBER_SWITCH
LUM_REQUIRED_FLAGS

LUM_DRIVER([png], [libpng >= 1.6.22], [libpng-dev], [PNG images])
LUM_DRIVER([jpeg], [libjpeg >= 2], [libjpeg-dev], [JPEG images])
LUM_DRIVER([sndfile], [sndfile >= 1.0.31], [libsndfile1-dev], [WAV, FLAC, Ogg and MP3 sounds])
LUM_DRIVER([webp], [libwebp >= 1], [libwebp-dev], [WebP images])
LUM_DRIVER([model], [jansson >= 2.14], [libjansson-dev], [glTF and OBJ models])
LUM_DRIVER([tiled], [expat >= 2.4 jansson >= 2.14 zlib libzstd],
           [libexpat1-dev, libjansson-dev, zlib1g-dev and libzstd-dev], [Tiled maps])
LUM_DRIVER([draco], [draco >= 1.5.5], [libdraco-dev and g++], [Draco meshes in glTF], [test $have_cxx = yes])
AC_CHECK_LIB([meshoptimizer], [meshopt_decodeFilterExp], [AC_SUBST([MESHOPT_LIBS], [-lmeshoptimizer])])
LUM_DRIVER([meshopt], [], [libmeshoptimizer-dev], [meshopt meshes in glTF], [test -n "$MESHOPT_LIBS"])
LUM_DRIVER([pipewire], [libpipewire-0.3 >= 0.3.49], [libpipewire-0.3-dev], [playing sound])
LUM_DRIVER([glfw], [glfw3 >= 3.3 vulkan], [libglfw3-dev and libvulkan-dev], [a window])
LUM_DRIVER([pango], [pangoft2 >= 1.50 fontconfig freetype2], [libpango1.0-dev], [text])
LUM_DRIVER([imgui], [imgui >= 1.86], [libimgui-dev and g++], [the debug UI], [test $have_cxx = yes])
LUM_DRIVER([bullet], [bullet >= 3.05], [libbullet-dev and g++], [physics], [test $have_cxx = yes])
LUM_CHECK_RECAST
LUM_DRIVER([recast], [], [librecast-dev and g++], [navigation], [test $have_recast = yes])
LUM_DRIVER([quic], [libngtcp2 >= 0.12.1 libngtcp2_crypto_gnutls gnutls >= 3.7.2],
           [libngtcp2-dev, libngtcp2-crypto-gnutls-dev and libgnutls28-dev], [playing over a network])
LUM_DRIVER([glslang], [spirv glslang], [glslang-dev and g++], [custom shaders], [test $have_cxx = yes])
AC_CHECK_PROGS([GLSLANG], [glslangValidator glslang])
LUM_DRIVER([vulkan], [vulkan >= 1.3], [libvulkan-dev and glslang-tools], [drawing], [test -n "$GLSLANG"])
AC_DEFINE_UNQUOTED([MISSING_DRIVERS], ["$missing_drivers "], [The drivers that are not built, each between spaces.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings in the product's source errors])],
              [], [enable_werror=no])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile lib/lumina.pc])
AC_OUTPUT

AC_MSG_RESULT([
Lumina $PACKAGE_VERSION

    prefix          $prefix
    compiler        $CC $CFLAGS
    fiber switch    $with_fiber_switch
    tests (Check)   $have_check$driver_summary
])
AS_IF([test "$folders_are_ascii" = no],
      [AC_MSG_WARN([pkg-config escapes letters beyond ASCII: use its flags in a Makefile, or through eval])])
