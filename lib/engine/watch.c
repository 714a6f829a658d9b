/* It looks at the file by its name, so it does not matter how a build replaces it, or its whole folder. */
#include "engine/watch.h"

#include "base/folder.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define COPY_MARK ".lumina-copy-"

static const lum_time between_looks = LUM_MILLISECONDS(20);

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A linker may give the file its full size first, and fill it later. The kernel refuses a lease on a file that is open
 * for writing; the signal for a broken lease is made one that does nothing. */
static bool is_being_written(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_refused =
        fcntl(descriptor, F_SETSIG, SIGWINCH) == 0 && fcntl(descriptor, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(descriptor);
    return is_refused;
}

bool lum_module_has_changed(lum_module_watch *watch)
{
    struct stat file;
    const lum_time now = lum_clock_now();
    if (now < watch->next_look)
        return false;
    watch->next_look = now + between_looks;
    return stat(watch->path, &file) == 0 && !is_same(&file, &watch->tried) && !is_being_written(watch->path);
}

static void remove_leftovers(const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const int file = strncmp(entry->d_name, COPY_MARK, strlen(COPY_MARK)) == 0
                             ? openat(dirfd(folder), entry->d_name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)
                             : -1;
        if (file >= 0 && lseek(file, 0, SEEK_END) > 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
        if (file >= 0)
            close(file);
    }
    if (folder)
        closedir(folder);
}

/* The count keeps a name from coming twice in one process. The file is locked before it has any bytes. */
static bool create_in(lum_module_copy *copy, const char *folder, const char *name)
{
    static atomic_uint count;
    struct statvfs system;
    if (!folder || statvfs(folder, &system) != 0 || system.f_flag & ST_NOEXEC)
        return false;
    remove_leftovers(folder);
    snprintf(copy->path, sizeof copy->path, "%.3800s/" COPY_MARK "%u-XXXXXX-%.200s", folder, ++count, name);
    copy->lock = mkostemps(copy->path, (int)strnlen(name, 200) + 1, O_CLOEXEC);
    if (copy->lock < 0)
        *copy->path = '\0';
    else
        flock(copy->lock, LOCK_EX);
    return copy->lock >= 0;
}

static lum_status fill(lum_module_watch *watch, lum_module_copy *copy, int original)
{
    char folder[PATH_MAX];
    const char *name = lum_base_name(watch->path);
    snprintf(folder, sizeof folder, "%.*s", (int)(name - watch->path), watch->path);
    if (!create_in(copy, folder, name) && !create_in(copy, secure_getenv("TMPDIR"), name) &&
        !create_in(copy, "/tmp", name))
        return lum_fail_errno(errno, "cannot copy module \"%s\" to its own folder or to /tmp", watch->name);
    ssize_t size;
    while ((size = sendfile(copy->lock, original, NULL, 1 << 30)) > 0)
        continue;
    struct stat after;
    if (size < 0 || fstat(original, &after) != 0)
        return lum_fail_errno(errno, "cannot copy module \"%s\" to \"%s\"", watch->name, copy->path);
    if (!is_same(&after, &watch->tried))
        return lum_fail(LUM_ERROR_INVALID, "cannot load module \"%s\": it is still being written", watch->name);
    return LUM_OK;
}

lum_status lum_module_load_copy(lum_module_watch *watch, lum_module *module, lum_module_copy *copy)
{
    *copy->path = '\0';
    if (stat(watch->path, &watch->tried) != 0 || !S_ISREG(watch->tried.st_mode))
        return lum_module_load(module, watch->path, watch->name); /* which says what is wrong */
    const int original = open(watch->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (original < 0)
        return lum_fail_errno(errno, "cannot load module \"%s\"", watch->name);
    lum_status status = fill(watch, copy, original);
    close(original);
    if (status == LUM_OK)
        status = lum_module_load(module, copy->path, watch->name);
    if (status != LUM_OK)
        lum_module_copy_remove(copy);
    return status;
}

void lum_module_copy_remove(lum_module_copy *copy)
{
    if (!*copy->path)
        return;
    unlink(copy->path);
    close(copy->lock);
    *copy->path = '\0';
}
