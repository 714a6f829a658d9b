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
	lib/job/cancel.c \
	lib/job/chaos.c lib/job/chaos.h \
	lib/job/command_check.h \
	lib/job/condition.c \
	lib/job/coroutine_set.c lib/job/coroutine_set.h \
	lib/job/counter.c lib/job/counter.h \
	lib/job/cpu_pinning.c lib/job/cpu_pinning.h \
	lib/job/cxx_exceptions.c lib/job/cxx_exceptions.h \
	lib/job/deque.c lib/job/deque.h \
	lib/job/event.c \
	lib/job/failure_messages.c lib/job/failure_messages.h \
	lib/job/fences.h \
	lib/job/fiber.c lib/job/fiber.h \
	lib/job/future.c \
	lib/job/global_queue.c lib/job/global_queue.h \
	lib/job/idle.c lib/job/idle.h \
	lib/job/job_locals.c lib/job/job_locals.h \
	lib/job/job_record.h \
	lib/job/lock.c lib/job/lock.h \
	lib/job/node_pool.c lib/job/node_pool.h \
	lib/job/parallel_for.c \
	lib/job/queue.c \
	lib/job/quiescence.c lib/job/quiescence.h \
	lib/job/run_loop.c lib/job/run_loop.h \
	lib/job/scheduler.c lib/job/scheduler.h \
	lib/job/semaphore.c \
	lib/job/serial_queue.c lib/job/serial_queue.h \
	lib/job/sleep.c \
	lib/job/stack_pool.c lib/job/stack_pool.h \
	lib/job/statistics.c \
	lib/job/submit.c lib/job/submit.h \
	lib/job/switch.h \
	lib/job/task_graph.c \
	lib/job/thread_state.c \
	lib/job/timers.c lib/job/timers.h \
	lib/job/wait.c lib/job/wait.h \
	lib/job/waitable.c lib/job/waitable.h \
	lib/job/work_stealing.c lib/job/work_stealing.h \
	lib/job/worker_context.c lib/job/worker_context.h

if NATIVE_FIBER_SWITCH
lib_libcore_la_SOURCES += lib/job/switch_native.c lib/job/switch_x86_64.S
else
lib_libcore_la_SOURCES += lib/job/switch_swapcontext.c
endif
