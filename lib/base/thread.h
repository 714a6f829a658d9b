/* Starting the library's threads, and the registry of every thread that has used the library. */
#pragma once

#include <lumina/status.h>

#include <pthread.h>

enum {
    LUM_MAX_THREADS = 4096,
    LUM_UNPINNED = -1,
    LUM_THREAD_NAME_SIZE = 16
};

/* Starts an enrolled thread with a name that `top -H` shows, cut to 15 bytes. It runs on `cpu`, or with LUM_UNPINNED
 * wherever the process may, even if the caller is pinned. It blocks the signals that are sent to a whole process, so
 * that those reach the program's own threads; faults and real-time signals stay open. */
lum_status lum_thread_start(pthread_t *thread, const char *name, int cpu, void (*run)(void *), void *data);

/* Pins the calling thread to `cpu`, or with LUM_UNPINNED lets it run wherever the process may. Where a sandbox refuses
 * that, the thread runs as it is. */
void lum_thread_place(int cpu);

/* Enters the calling thread in the registry until it exits, and gives it an alternate signal stack if it has none, so
 * that a stack overflow can be reported. Returns its slot, below LUM_MAX_THREADS and unique among live threads, or -1
 * after lum_fail. Cheap after the first call. */
int lum_thread_register(void);
