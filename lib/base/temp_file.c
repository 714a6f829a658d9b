/* Creates and renames temporary files, and removes those whose writers have died.
 *
 * A writer holds a lock on its temporary file, which the kernel releases when the process dies. Unlike a process id,
 * that also works across containers, reboots and NFS. */
#include "base/temp_file.h"

#include "base/clock.h"
#include "base/directory_listing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PREFIX ".lumina-"

enum {
    DIGITS = 16,
    STALE_SECONDS = 3600
};

void lum_temp_file_choose_name(char path[LUM_TEMP_PATH_SIZE], const char *folder)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        number = (uint64_t)lum_clock_now() ^ (uint64_t)getpid() << 40 ^ (uintptr_t)path;
    snprintf(path, LUM_TEMP_PATH_SIZE, "%s/" PREFIX "%0*" PRIx64, folder, DIGITS, number);
}

/* Where there are no locks, nobody can get one to remove the temporary file either. */
bool lum_temp_file_lock(int descriptor)
{
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Not fstat, which ThreadSanitizer takes for a race on a descriptor that io_uring has opened. */
bool lum_temp_file_is_unlinked(int descriptor)
{
    struct statx facts;
    return syscall(SYS_statx, descriptor, "", AT_EMPTY_PATH, STATX_NLINK, &facts) == 0 && facts.stx_nlink == 0;
}

int lum_temp_file_create(lum_temp_file *temp_file, const char *folder, mode_t mode)
{
    for (;;) {
        lum_temp_file_choose_name(temp_file->path, folder);
        temp_file->descriptor = open(temp_file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (temp_file->descriptor < 0)
            return errno;
        if (lum_temp_file_lock(temp_file->descriptor) && !lum_temp_file_is_unlinked(temp_file->descriptor))
            return 0;
        close(temp_file->descriptor);
    }
}

int lum_temp_file_finish(lum_temp_file *temp_file, const char *path)
{
    const int error = path && rename(temp_file->path, path) != 0 ? errno : 0;
    if (error || !path)
        unlink(temp_file->path);
    close(temp_file->descriptor);
    return error;
}

static bool is_temp_file(const char *name)
{
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0 && strlen(name) == strlen(PREFIX) + DIGITS &&
           strspn(name + strlen(PREFIX), "0123456789abcdef") == DIGITS;
}

/* This finds a writer that holds no lock. A lease is refused while the file is open for writing, but on NFS for other
 * reasons too, so an old file is not asked. Breaking a lease raises a signal, and SIGURG is ignored by default. */
static bool is_being_written(int file, const struct stat *status)
{
    return time(NULL) - status->st_mtime < STALE_SECONDS && fcntl(file, F_SETSIG, SIGURG) == 0 &&
           fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

static void remove_if_abandoned(int folder, const char *name)
{
    struct stat status;
    const int file = openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (file < 0)
        return;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && !is_being_written(file, &status) &&
        flock(file, LOCK_SH | LOCK_NB) == 0)
        unlinkat(folder, name, 0);
    close(file);
}

size_t lum_temp_files_remove_abandoned(int folder)
{
    size_t count = 0;
    lum_listing listing = lum_listing_start(folder);
    for (const char *name; (name = lum_listing_next(&listing)); count++)
        if (is_temp_file(name))
            remove_if_abandoned(folder, name);
    return count;
}
