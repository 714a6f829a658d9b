include_HEADERS = lib/include/lumina.h
pkginclude_HEADERS =
pkgconfig_DATA = lib/lumina.pc

# The code is compiled once, into an archive that the tests link in order to reach what the library hides.
noinst_LTLIBRARIES += lib/libcore.la
lib_libcore_la_SOURCES =
lib_libcore_la_CPPFLAGS = $(PRIVATE_CPPFLAGS) -I$(top_builddir)/lib
lib_libcore_la_CFLAGS = $(PRODUCT_CFLAGS) -fno-semantic-interposition -ftls-model=initial-exec
lib_libcore_la_LIBADD = $(URING_LIBS) $(INIH_LIBS) $(SLEEF_LIBS) -ldl -lm

# Thread-exit destructors and signal handlers point into the library, so it is never unloaded.
lib_LTLIBRARIES = lib/liblumina.la
lib_liblumina_la_SOURCES =
lib_liblumina_la_LIBADD = lib/libcore.la
lib_liblumina_la_LDFLAGS = -pthread -version-info 1:0:1 -Wl,--version-script=$(top_srcdir)/lib/lumina.map \
	-Wl,-Bsymbolic-functions -Wl,-z,nodelete
EXTRA_lib_liblumina_la_DEPENDENCIES = lib/lumina.map
EXTRA_DIST += lib/lumina.map

# libtool fixes the folder of installation as it links, and configure may have changed that.
$(lib_LTLIBRARIES) $(driver_LTLIBRARIES): lib/lumina.pc

# The layers, lowest first. A folder includes only folders listed before it.
LAYERS = base log trace job watchdog io world subsystem input simulation controls asset spatial audio scene tile collision physics navigation animation level text render console preferences gui replication net module save replay timeline match ui service engine drivers

include lib/base/Makefile.inc
include lib/log/Makefile.inc
include lib/trace/Makefile.inc
include lib/job/Makefile.inc
include lib/watchdog/Makefile.inc
include lib/io/Makefile.inc
include lib/world/Makefile.inc
include lib/subsystem/Makefile.inc
include lib/input/Makefile.inc
include lib/simulation/Makefile.inc
include lib/controls/Makefile.inc
include lib/asset/Makefile.inc
include lib/spatial/Makefile.inc
include lib/audio/Makefile.inc
include lib/scene/Makefile.inc
include lib/tile/Makefile.inc
include lib/collision/Makefile.inc
include lib/physics/Makefile.inc
include lib/navigation/Makefile.inc
include lib/animation/Makefile.inc
include lib/level/Makefile.inc
include lib/text/Makefile.inc
include lib/render/Makefile.inc
include lib/console/Makefile.inc
include lib/preferences/Makefile.inc
include lib/gui/Makefile.inc
include lib/replication/Makefile.inc
include lib/net/Makefile.inc
include lib/module/Makefile.inc
include lib/save/Makefile.inc
include lib/replay/Makefile.inc
include lib/timeline/Makefile.inc
include lib/match/Makefile.inc
include lib/ui/Makefile.inc
include lib/service/Makefile.inc
include lib/engine/Makefile.inc
include lib/drivers/Makefile.inc
