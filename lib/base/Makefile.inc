pkginclude_HEADERS += \
	lib/include/lumina/api.h \
	lib/include/lumina/clock.h \
	lib/include/lumina/math.h \
	lib/include/lumina/random.h \
	lib/include/lumina/status.h

lib_libcore_la_SOURCES += \
	lib/base/arena.c lib/base/arena.h \
	lib/base/bitset.h \
	lib/base/clock.c lib/base/clock.h \
	lib/base/compiler.h \
	lib/base/cpu_topology.c lib/base/cpu_topology.h \
	lib/base/directory_listing.h \
	lib/base/disk_space.h \
	lib/base/driver.c lib/base/driver.h \
	lib/base/elementary.c \
	lib/base/fiber_state.c lib/base/fiber_state.h \
	lib/base/futex.c lib/base/futex.h \
	lib/base/hash.c lib/base/hash.h \
	lib/base/huge_pages.h \
	lib/base/id_map.c lib/base/id_map.h \
	lib/base/initializer_parser.c lib/base/initializer_parser.h \
	lib/base/list.h \
	lib/base/log_throttle.h \
	lib/base/memory.c lib/base/memory.h \
	lib/base/pairing_heap.c lib/base/pairing_heap.h \
	lib/base/paths.c lib/base/paths.h \
	lib/base/procfs.c lib/base/procfs.h \
	lib/base/random.h \
	lib/base/sigpipe.h \
	lib/base/sized_struct.c lib/base/sized_struct.h \
	lib/base/spinlock.c lib/base/spinlock.h \
	lib/base/status.c lib/base/status.h \
	lib/base/temp_file.c lib/base/temp_file.h \
	lib/base/text.c lib/base/text.h \
	lib/base/thread.c lib/base/thread.h \
	lib/base/value_parser.c lib/base/value_parser.h \
	lib/base/vector.c lib/base/vector.h \
	lib/base/version.c
