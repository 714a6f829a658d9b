/* Reads memory without risk of a fault, by passing each page through a pipe, which every sandbox allows. */
#include "watchdog/safe_read.h"

#include "base/status.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE = 4096, /* no machine's is smaller, and a pipe always has room for it */
    CACHE_BITS = 7
};

static int ends[2] = { -1, -1 };
static uintptr_t cached[1 << CACHE_BITS]; /* each page's number, or 0 */
static char pages[1 << CACHE_BITS][PAGE];

lum_status lum_peek_open(void)
{
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return lum_fail_errno(errno, "cannot create the watchdog's pipe");
    return LUM_OK;
}

void lum_peek_close(void)
{
    for (size_t i = 0; i < LUM_COUNT_OF(ends); i++) {
        if (ends[i] >= 0)
            close(ends[i]);
        ends[i] = -1;
    }
}

void lum_peek_forget(void)
{
    memset(cached, 0, sizeof cached);
}

/* It reads even after a failed write, which on some kernels leaves an empty buffer in the pipe. */
static const char *fetch(uintptr_t number)
{
    const size_t index = (size_t)(number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS));
    if (cached[index] != number) {
        syscall(SYS_write, ends[1], number * PAGE, (size_t)PAGE);
        cached[index] = syscall(SYS_read, ends[0], pages[index], (size_t)PAGE) == PAGE ? number : 0;
    }
    return cached[index] ? pages[index] : NULL;
}

bool lum_peek(void *into, uintptr_t address, size_t size)
{
    for (size_t done = 0; done < size;) {
        const char *page = fetch((address + done) / PAGE);
        if (!page || address < PAGE) {
            memset(into, 0, size);
            return false;
        }
        const size_t offset = (address + done) % PAGE;
        const size_t length = LUM_MIN(size - done, PAGE - offset);
        memcpy((char *)into + done, page + offset, length);
        done += length;
    }
    return true;
}

void lum_peek_string(char *into, size_t size, const char *string)
{
    size_t length = 0;
    while (length < size - 1 && LUM_PEEK(&into[length], (uintptr_t)string + length) && into[length])
        length++;
    into[length == size - 1 ? lum_utf8_trim(into, length) : length] = '\0';
}
