pkginclude_HEADERS += lib/include/lumina/assert.h lib/include/lumina/watchdog.h

gdbdir = $(pkgdatadir)/gdb
dist_gdb_DATA = contrib/gdb/lumina.py

# Only libunwind's remote half is used. It loads libunwind itself, whose _Unwind_* functions break pthread_exit through
# a C++ frame, so libgcc_s is linked directly and its own are found first.
lib_libcore_la_LIBADD += $(UNWIND_LIBS:-lunwind=-lunwind-generic) $(DW_LIBS)
lib_liblumina_la_LDFLAGS += -Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state

lib_libcore_la_SOURCES += \
	lib/watchdog/crash.c lib/watchdog/crash.h \
	lib/watchdog/deadlock_search.c lib/watchdog/deadlock_search.h \
	lib/watchdog/debug_info.c lib/watchdog/debug_info.h \
	lib/watchdog/diagnosis.c lib/watchdog/diagnosis.h \
	lib/watchdog/engine_hooks.c lib/watchdog/engine_hooks.h \
	lib/watchdog/freeze_threads.c lib/watchdog/freeze_threads.h \
	lib/watchdog/helper_thread.c lib/watchdog/helper_thread.h \
	lib/watchdog/loaded_objects.c lib/watchdog/loaded_objects.h \
	lib/watchdog/process_dump.c lib/watchdog/process_dump.h \
	lib/watchdog/raw_sigaction.h \
	lib/watchdog/report.c lib/watchdog/report.h \
	lib/watchdog/report_directory.c lib/watchdog/report_directory.h \
	lib/watchdog/report_sections.c lib/watchdog/report_sections.h \
	lib/watchdog/report_text.c lib/watchdog/report_text.h \
	lib/watchdog/retention.c lib/watchdog/retention.h \
	lib/watchdog/safe_read.c lib/watchdog/safe_read.h \
	lib/watchdog/symbols.c \
	lib/watchdog/timeout_extension.c lib/watchdog/timeout_extension.h \
	lib/watchdog/unwind.c lib/watchdog/unwind.h \
	lib/watchdog/user_reporters.c lib/watchdog/user_reporters.h \
	lib/watchdog/wait_graph.c lib/watchdog/wait_graph.h \
	lib/watchdog/watchdog.c
