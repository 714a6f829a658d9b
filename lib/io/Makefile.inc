pkginclude_HEADERS += lib/include/lumina/file.h

lib_libcore_la_SOURCES += \
	lib/io/atomic_replace.c \
	lib/io/backend.c lib/io/backend.h \
	lib/io/epoll.c lib/io/epoll.h \
	lib/io/file.c \
	lib/io/open.c lib/io/open.h \
	lib/io/poll.c \
	lib/io/read_file.c \
	lib/io/request.c lib/io/request.h \
	lib/io/submit_and_wait.c lib/io/submit_and_wait.h \
	lib/io/thread_pool.c \
	lib/io/transfer.c lib/io/transfer.h \
	lib/io/uring.c
