pkginclude_HEADERS += \
	lib/include/lumina/future.h \
	lib/include/lumina/graph.h \
	lib/include/lumina/job.h \
	lib/include/lumina/parallel.h \
	lib/include/lumina/queue.h \
	lib/include/lumina/scheduler.h \
	lib/include/lumina/serial.h \
	lib/include/lumina/sync.h

lib_libcore_la_SOURCES += \
	lib/job/command.h \
	lib/job/cancel.c \
	lib/job/chaos.c lib/job/chaos.h \
	lib/job/condition.c \
	lib/job/context.c lib/job/context.h \
	lib/job/counter.c lib/job/counter.h \
	lib/job/deque.c lib/job/deque.h \
	lib/job/event.c \
	lib/job/exceptions.c lib/job/exceptions.h \
	lib/job/failure.c lib/job/failure.h \
	lib/job/future.c \
	lib/job/graph.c \
	lib/job/host.c \
	lib/job/identity.c lib/job/identity.h \
	lib/job/idle.c lib/job/idle.h \
	lib/job/inbox.c lib/job/inbox.h \
	lib/job/lock.c lib/job/lock.h \
	lib/job/loop.c lib/job/loop.h \
	lib/job/nodes.c lib/job/nodes.h \
	lib/job/coroutine_set.c lib/job/coroutine_set.h \
	lib/job/parallel.c \
	lib/job/pinning.c lib/job/pinning.h \
	lib/job/processor.h \
	lib/job/queue.c \
	lib/job/quiescence.c lib/job/quiescence.h \
	lib/job/record.h \
	lib/job/runner.c lib/job/runner.h \
	lib/job/scheduler.c lib/job/scheduler.h \
	lib/job/search.c lib/job/search.h \
	lib/job/semaphore.c \
	lib/job/serial.c lib/job/serial.h \
	lib/job/sleep.c \
	lib/job/stacks.c lib/job/stacks.h \
	lib/job/statistics.c \
	lib/job/submit.c lib/job/submit.h \
	lib/job/switch.h \
	lib/job/timers.c lib/job/timers.h \
	lib/job/wait.c lib/job/wait.h \
	lib/job/waitable.c lib/job/waitable.h

if NATIVE_FIBER_SWITCH
lib_libcore_la_SOURCES += lib/job/switch_native.c lib/job/switch_x86_64.S
else
lib_libcore_la_SOURCES += lib/job/switch_swapcontext.c
endif
