/* Reading memory that may be torn, freed or unmapped. The kernel does the copying, so a bad address gives `false` and
 * no fault, and the sanitizers see no access. For the watchdog's thread. */
#pragma once

#include <lumina/status.h>

lum_status lum_peek_open(void);
void lum_peek_close(void);

/* Pages are read once and kept. Call this before each fresh look at the process. */
void lum_peek_forget(void);

/* Zeroes `into` if it fails. */
bool lum_peek(void *into, uintptr_t address, size_t size);

/* Copies what it can of a string, and terminates it. A string that does not fit is cut between characters. */
void lum_peek_string(char *into, size_t size, const char *string);

#define LUM_PEEK(into, pointer) lum_peek(into, (uintptr_t)(pointer), sizeof *(into))

/* The address of a member, with no claim that `pointer` is valid. */
#define LUM_MEMBER_AT(pointer, member) ((uintptr_t)(pointer) + offsetof(__typeof__(*(pointer)), member))
