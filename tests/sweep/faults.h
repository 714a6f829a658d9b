/* Stands between the library and the calls that can run out of something: the allocator, mmap, mprotect,
 * pthread_create and eventfd. The linker's --wrap puts it there, so it works beneath the sanitizers too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Counts calls from now on. Call number `first`, from 1, fails, and if `lasting` so do all later ones. With 0 none. */
void faults_begin(size_t first, bool lasting);

/* While it spares them, calls are neither counted nor failed, though what they acquire is still on the ledger. */
void faults_spare(bool spares);

/* How many calls have been made since. */
size_t faults_calls(void);

/* The function of the first call that failed, or NULL. */
const char *faults_victim(void);

/* Stops. Returns what has been acquired since faults_begin and is still held, as in "a block from calloc", or NULL. */
const char *faults_end(void);
