/* Notices a new build of the module, and loads each from a copy. It looks at the file by its name, so it does not
 * matter how a build replaces it, or its whole folder. */
#include "module/watch.h"

#include "base/paths.h"
#include "base/sigpipe.h"
#include "base/status.h"

#include <lumina/log.h>

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define COPY_MARK ".lumina-copy-"

enum {
    MAX_MEMFD_NAME = 249
};

static atomic_uint copies; /* counted, so that no name comes twice in one process */

static const lum_time poll_period = LUM_MILLISECONDS(20);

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
    if (now < watch->next_poll)
        return false;
    watch->next_poll = now + poll_period;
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

/* The file is locked before it has any bytes. */
static bool create_beside(lum_module_copy *copy, const char *module)
{
    char folder[PATH_MAX], path[PATH_MAX];
    struct statvfs system;
    const char *name = lum_base_name(module);
    snprintf(folder, sizeof folder, "%.*s", (int)(name - module), module);
    if (statvfs(folder, &system) != 0 || system.f_flag & ST_NOEXEC)
        return false;
    remove_leftovers(folder);
    snprintf(path, sizeof path, "%.3800s" COPY_MARK "%u-XXXXXX-%.200s", folder, ++copies, name);
    if ((copy->file = mkostemps(path, (int)strnlen(name, 200) + 1, O_CLOEXEC)) < 0)
        return false;
    flock(copy->file, LOCK_EX);
    copy->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    memcpy(copy->path, path, sizeof path);
    return true;
}

/* Its name is the module's, for the reports. Its path has the process's number, for gdb; and since descriptors are used
 * again, it spells the count in binary, with parts that lead nowhere. */
static bool create_in_memory(lum_module_copy *copy, const char *module)
{
    char folder[PATH_MAX];
    copy->folder = -1;
    copy->file =
        memfd_create(strlen(module) <= MAX_MEMFD_NAME ? module : module + strlen(module) - MAX_MEMFD_NAME, MFD_CLOEXEC);
    if (copy->file < 0)
        return false;
    char *end = stpcpy(copy->path, realpath("/proc/self/fd", folder) ? folder : "/proc/self/fd");
    for (unsigned bits = ++copies; bits; bits /= 2)
        end = stpcpy(end, bits % 2 ? "/." : "/");
    sprintf(end, "/%d", copy->file);
    return true;
}

static lum_status fill(const lum_module_copy *copy, int original)
{
    lum_sigpipe_guard sigpipe_guard;
    ssize_t size;
    lum_sigpipe_guard_begin(&sigpipe_guard);
    while ((size = sendfile(copy->file, original, NULL, 1 << 30)) > 0)
        continue;
    const lum_status status = size < 0 ? lum_fail_errno(errno, "cannot copy it") : LUM_OK;
    lum_sigpipe_guard_end(&sigpipe_guard, size < 0);
    return status;
}

static lum_status require_unchanged(const lum_module_watch *watch)
{
    struct stat now;
    if (stat(watch->path, &now) == 0 && is_same(&now, &watch->tried))
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID, "cannot load module \"%s\": it is still being written", watch->name);
}

static lum_status load(lum_build *build, lum_module *module, const char *path, const char *name)
{
    const lum_status status = lum_module_load(module, &build->library, path, name);
    if (build->library)
        build->segments = lum_segments_of(build->library);
    return status;
}

static lum_status load_later(const lum_module_watch *watch, lum_module *module, lum_module_copy *copy, int original)
{
    if (!create_beside(copy, watch->path) && !create_in_memory(copy, watch->path))
        return lum_fail_errno(errno, "cannot load module \"%s\": cannot copy it", watch->name);
    if (fill(copy, original) != LUM_OK)
        return lum_fail(lum_error_status(), "cannot load module \"%s\": %s", watch->name, lum_error_message());
    return require_unchanged(watch) == LUM_OK ? load(copy->build, module, copy->path, watch->name) : lum_error_status();
}

static lum_status detach(const lum_module_watch *watch, lum_module_copy *copy, int original)
{
    if (!create_in_memory(copy, watch->path))
        return lum_fail_errno(errno, "cannot copy it");
    if (fill(copy, original) != LUM_OK)
        return lum_error_status();
    if (lum_build_has_newer_threads(copy->build))
        return lum_fail(LUM_ERROR_INVALID, "a constructor may have started a thread");
    return require_unchanged(watch) == LUM_OK ? lum_segments_detach(&copy->build->segments, original, copy->file)
                                              : lum_error_status();
}

static bool is_loaded(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    return library && dlclose(library) == 0;
}

/* The engine keeps its name, and the world whatever its `start` has stored. One that the program has loaded before may
 * be in use, and is left as it is. */
static lum_status load_first(const lum_module_watch *watch, lum_module *module, lum_module_copy *copy, int original)
{
    const bool was_loaded = is_loaded(watch->path);
    copy->build->is_permanent = true;
    if (load(copy->build, module, watch->path, watch->name) != LUM_OK)
        return lum_error_status();
    if (!was_loaded && detach(watch, copy, original) != LUM_OK)
        LUM_LOG_WARNING("engine", "module \"%s\" runs from its file: %s; replace it with mv or install, not cp",
                        watch->name, lum_error_message());
    return LUM_OK;
}

lum_status lum_module_load_copy(lum_module_watch *watch, lum_module *module, lum_module_copy *copy)
{
    const bool is_first = !watch->copy.build;
    const bool is_file = stat(watch->path, &watch->tried) == 0 && S_ISREG(watch->tried.st_mode);
    if (!(copy->build = lum_build_create()))
        return lum_error_status();
    if (!is_file && lum_module_inspect(watch->path, watch->name) != LUM_OK)
        return lum_error_status();
    const int original = open(watch->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (original < 0)
        return lum_fail_errno(errno, "cannot load module \"%s\"", watch->name);
    const lum_status status = (is_first ? load_first : load_later)(watch, module, copy, original);
    close(original);
    return status;
}

void lum_module_copy_remove(lum_module_copy *copy)
{
    if (*copy->path && copy->folder >= 0) {
        unlinkat(copy->folder, lum_base_name(copy->path), 0);
        close(copy->folder);
    }
    if (*copy->path)
        close(copy->file);
    lum_builds_forget(copy->build);
    *copy = (lum_module_copy){ 0 };
}
