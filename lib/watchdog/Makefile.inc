pkginclude_HEADERS += lib/include/lumina/assert.h lib/include/lumina/watchdog.h

gdbdir = $(pkgdatadir)/gdb
dist_gdb_DATA = contrib/gdb/lumina.py

# Only libunwind's remote half is used. It loads libunwind itself, whose _Unwind_* functions break pthread_exit through
# a C++ frame, so libgcc_s is linked directly and its own are found first.
lib_libcore_la_LIBADD += $(UNWIND_LIBS:-lunwind=-lunwind-generic) $(DW_LIBS)
lib_liblumina_la_LDFLAGS += -Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state

lib_libcore_la_SOURCES += \
	lib/watchdog/archive.c lib/watchdog/archive.h \
	lib/watchdog/census.c lib/watchdog/census.h \
	lib/watchdog/crash.c lib/watchdog/crash.h \
	lib/watchdog/dump.c lib/watchdog/dump.h \
	lib/watchdog/errand.c lib/watchdog/errand.h \
	lib/watchdog/extension.c lib/watchdog/extension.h \
	lib/watchdog/finding.c lib/watchdog/finding.h \
	lib/watchdog/freeze.c lib/watchdog/freeze.h \
	lib/watchdog/hooks.c lib/watchdog/hooks.h \
	lib/watchdog/lines.c lib/watchdog/lines.h \
	lib/watchdog/objects.c lib/watchdog/objects.h \
	lib/watchdog/peek.c lib/watchdog/peek.h \
	lib/watchdog/prose.c lib/watchdog/prose.h \
	lib/watchdog/report.c lib/watchdog/report.h \
	lib/watchdog/reporter.c lib/watchdog/reporter.h \
	lib/watchdog/retention.c lib/watchdog/retention.h \
	lib/watchdog/sections.c lib/watchdog/sections.h \
	lib/watchdog/signals.h \
	lib/watchdog/symbols.c \
	lib/watchdog/unwind.c lib/watchdog/unwind.h \
	lib/watchdog/waits.c lib/watchdog/waits.h \
	lib/watchdog/watchdog.c
