pkginclude_HEADERS += \
	lib/include/lumina/api.h \
	lib/include/lumina/clock.h \
	lib/include/lumina/math.h \
	lib/include/lumina/random.h \
	lib/include/lumina/status.h

lib_libcore_la_SOURCES += \
	lib/base/arena.c lib/base/arena.h \
	lib/base/clock.c lib/base/clock.h \
	lib/base/compiler.h \
	lib/base/cpus.c lib/base/cpus.h \
	lib/base/descriptor.c lib/base/descriptor.h \
	lib/base/disk.h \
	lib/base/draft.c lib/base/draft.h \
	lib/base/driver.c lib/base/driver.h \
	lib/base/folder.c lib/base/folder.h \
	lib/base/futex.c lib/base/futex.h \
	lib/base/hash.c lib/base/hash.h \
	lib/base/heap.c lib/base/heap.h \
	lib/base/index.c lib/base/index.h \
	lib/base/initializer.c lib/base/initializer.h \
	lib/base/kernel_file.c lib/base/kernel_file.h \
	lib/base/list.h \
	lib/base/listing.h \
	lib/base/memory.c lib/base/memory.h \
	lib/base/sigpipe.h \
	lib/base/random.h \
	lib/base/spinlock.c lib/base/spinlock.h \
	lib/base/status.c lib/base/status.h \
	lib/base/fiber_state.c lib/base/fiber_state.h \
	lib/base/text.c lib/base/text.h \
	lib/base/thread.c lib/base/thread.h \
	lib/base/throttle.h \
	lib/base/vector.c lib/base/vector.h \
	lib/base/version.c \
	lib/base/word.c lib/base/word.h
