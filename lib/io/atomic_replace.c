/* Replacing a file atomically.
 *
 * The new contents go to a temporary file in the same folder, which is synced and renamed over the file; then the
 * folder is synced. Where the file system allows, the temporary file has no name until it is whole, so a kill seldom
 * leaves one behind. A later replacement in the folder removes any that it does. */
#include "base/hash.h"
#include "base/paths.h"
#include "base/sized_struct.h"
#include "base/temp_file.h"
#include "io/transfer.h"

#include <lumina/file.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40, /* as in the kernel */
    FOLDER_COUNTDOWNS = 1024,
    ENTRIES_PER_REPLACEMENT = 64 /* are read, on average, in search of abandoned temporary files */
};

/* Too big for a small fiber stack. */
typedef struct replacement {
    lum_io_call *call;
    const void *data;
    size_t size;
    bool exists;
    struct statx old;
    bool temp_file_is_named;
    char target[PATH_MAX]; /* the path, once it no longer ends in a symbolic link */
    char folder[PATH_MAX];
    char temp_file[LUM_TEMP_PATH_SIZE];
    char link[PATH_MAX];
} replacement;

/* Sets `folder`, which ends in a slash, and returns the rest of `target`. */
static const char *split_target(replacement *self)
{
    const char *name = lum_base_name(self->target);
    if (name != self->target)
        snprintf(self->folder, sizeof self->folder, "%.*s", (int)(name - self->target), self->target);
    else
        snprintf(self->folder, sizeof self->folder, "./");
    return name;
}

/* The process's own descriptor that the link `name` stands for, as at the end of /dev/stdout, or -1. */
static int descriptor_behind(const replacement *self, const char *name)
{
    char *end;
    const long number = strtol(name, &end, 10);
    struct statfs system;
    struct statx facts;
    const bool own = self->exists && !*end && number >= 0 && number <= INT_MAX && statfs(self->folder, &system) == 0 &&
                     system.f_type == PROC_SUPER_MAGIC && lum_io_stat_descriptor((int)number, &facts) == 0 &&
                     facts.stx_ino == self->old.stx_ino && facts.stx_dev_major == self->old.stx_dev_major &&
                     facts.stx_dev_minor == self->old.stx_dev_minor;
    return own ? (int)number : -1;
}

/* Sets `target` and `folder`, or stops at a descriptor. A link may lead to a file that is yet to be made. These calls
 * find everything cached, since the path has just been looked up. */
static int follow_links(replacement *self, const char *path, int *descriptor)
{
    const char *prefix = "";
    for (int links = 0; links <= MAX_LINKS; links++) {
        if ((size_t)snprintf(self->target, sizeof self->target, "%s%s", prefix, path) >= sizeof self->target)
            return -ENAMETOOLONG;
        const char *name = split_target(self);
        const ssize_t length = readlink(self->target, self->link, sizeof self->link - 1);
        if (length < 0)
            return *name ? 0 : -ENOENT;
        *descriptor = descriptor_behind(self, name);
        if (*descriptor >= 0)
            return 0;
        self->link[length] = '\0';
        path = self->link;
        prefix = *path == '/' ? "" : self->folder;
    }
    return -ELOOP;
}

/* A large folder is read less often, so that a replacement costs the same in any. Folders that share a countdown only
 * delay each other's turn. */
static void remove_abandoned_temp_files(const replacement *self)
{
    static _Atomic int64_t countdowns[FOLDER_COUNTDOWNS];
    _Atomic int64_t *countdown = &countdowns[lum_hash_string(self->folder) % FOLDER_COUNTDOWNS];
    if (atomic_fetch_sub(countdown, 1) != 0)
        return;
    size_t entries = 0;
    lum_io_file folder;
    if (lum_io_open(self->call, &folder, self->folder, O_RDONLY | O_DIRECTORY, 0, LUM_LIFETIME_BRIEF) == 0) {
        entries = lum_temp_files_remove_abandoned(folder.descriptor);
        lum_io_close(self->call, &folder);
    }
    *countdown = (int64_t)(entries / ENTRIES_PER_REPLACEMENT);
}

static int open_named_temp_file(replacement *self, lum_io_file *temp_file, uint32_t mode)
{
    for (;;) {
        const int result =
            lum_io_open(self->call, temp_file, self->temp_file, O_WRONLY | O_CREAT | O_EXCL, mode, LUM_LIFETIME_BRIEF);
        self->temp_file_is_named = result == 0;
        if (result < 0 ||
            (lum_temp_file_lock(temp_file->descriptor) && !lum_temp_file_is_unlinked(temp_file->descriptor)))
            return result;
        lum_io_close(self->call, temp_file);
        lum_temp_file_choose_name(self->temp_file, self->folder);
    }
}

/* A temporary file without a name can be given one only through /proc. */
static int open_temp_file(replacement *self, lum_io_file *temp_file)
{
    const uint32_t mode = self->exists ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    lum_temp_file_choose_name(self->temp_file, self->folder);
    int result = -EOPNOTSUPP;
    if (access("/proc/thread-self/fd", F_OK) == 0)
        result = lum_io_open(self->call, temp_file, self->folder, O_WRONLY | O_TMPFILE, mode, LUM_LIFETIME_BRIEF);
    if (result == 0)
        lum_temp_file_lock(temp_file->descriptor);
    return result == -EOPNOTSUPP ? open_named_temp_file(self, temp_file, mode) : result;
}

/* As far as the process may, and the file system can. A set-ID bit does not pass to another owner. */
static void copy_permissions(const struct statx *old, int descriptor)
{
    mode_t mode = old->stx_mode & ALLPERMS;
    if (fchown(descriptor, old->stx_uid, old->stx_gid) != 0)
        mode &= fchown(descriptor, (uid_t)-1, old->stx_gid) == 0 ? ~(mode_t)S_ISUID : ~(mode_t)(S_ISUID | S_ISGID);
    fchmod(descriptor, mode);
}

/* The same for extended attributes, which is where an access control list is. Capabilities do not pass to new contents.
 */
static void copy_attributes(const char *path, int descriptor)
{
    char *names = listxattr(path, NULL, 0) > 0 ? malloc(XATTR_LIST_MAX + XATTR_SIZE_MAX) : NULL;
    const ssize_t length = names ? listxattr(path, names, XATTR_LIST_MAX) : 0;
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        char *value = names + XATTR_LIST_MAX;
        const ssize_t size = getxattr(path, names + at, value, XATTR_SIZE_MAX);
        if (size >= 0 && strcmp(names + at, "security.capability") != 0)
            fsetxattr(descriptor, names + at, value, (size_t)size, 0);
    }
    free(names);
}

static int name_temp_file(replacement *self, int descriptor)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
    lum_io_request request = { .operation = LUM_IO_LINK, .path = path, .new_path = self->temp_file };
    self->temp_file_is_named = lum_io_run(self->call, &request) == 0;
    return request.result;
}

static int publish_temp_file(replacement *self, lum_io_file *temp_file)
{
    lum_io_allow_blocking(temp_file);
    int result = lum_io_write_storage(self->call, temp_file->descriptor, 0, self->data, self->size);
    if (result < 0)
        return result;
    if (self->exists) {
        copy_attributes(self->target, temp_file->descriptor);
        copy_permissions(&self->old, temp_file->descriptor);
    }
    result = lum_io_sync(self->call, temp_file->descriptor);
    if (result == 0 && !self->temp_file_is_named)
        result = name_temp_file(self, temp_file->descriptor);
    if (result < 0)
        return result;
    lum_io_request request = { .operation = LUM_IO_RENAME, .path = self->temp_file, .new_path = self->target };
    return lum_io_run(self->call, &request);
}

/* A folder that cannot be read, and a file system that syncs no folders, leave nothing more to be done. */
static int sync_folder(const replacement *self)
{
    lum_io_file folder;
    int result = lum_io_open(self->call, &folder, self->folder, O_RDONLY | O_DIRECTORY, 0, LUM_LIFETIME_BRIEF);
    if (result == 0) {
        result = lum_io_sync(self->call, folder.descriptor);
        lum_io_close(self->call, &folder);
    }
    return result == -EACCES || result == -EINVAL ? 0 : result;
}

static int replace_regular_file(replacement *self)
{
    remove_abandoned_temp_files(self);
    lum_io_file temp_file;
    int result = open_temp_file(self, &temp_file);
    if (result < 0)
        return result;
    result = publish_temp_file(self, &temp_file);
    lum_io_commit(self->call);
    lum_io_close(self->call, &temp_file);
    if (result == 0)
        return sync_folder(self);
    if (self->temp_file_is_named)
        lum_io_run(self->call, &(lum_io_request){ .operation = LUM_IO_UNLINK, .path = self->temp_file });
    return result;
}

static int write_to_descriptor(const replacement *self, int descriptor)
{
    if (S_ISREG(self->old.stx_mode))
        return lum_io_write_storage(self->call, descriptor, LUM_IO_NO_OFFSET, self->data, self->size);
    if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return -EBADF; /* it would never be ready */
    return lum_io_write_stream(self->call, descriptor, self->data, self->size);
}

static int write_to_device(const replacement *self, const char *path)
{
    lum_io_file device;
    int result = lum_io_open(self->call, &device, path, O_WRONLY, 0, LUM_LIFETIME_LASTING);
    if (result < 0)
        return result;
    result = lum_io_write_stream(self->call, device.descriptor, self->data, self->size);
    const int closed = lum_io_close(self->call, &device);
    return result < 0 ? result : closed;
}

static int replace(replacement *self, const char *path)
{
    int result = lum_io_stat(self->call, path, &self->old);
    if (result < 0 && result != -ENOENT)
        return result;
    self->exists = result == 0;
    if (self->exists && S_ISDIR(self->old.stx_mode))
        return -EISDIR;
    int descriptor = -1;
    result = follow_links(self, path, &descriptor);
    if (result < 0)
        return result;
    if (descriptor >= 0)
        return write_to_descriptor(self, descriptor);
    return self->exists && !S_ISREG(self->old.stx_mode) ? write_to_device(self, path) : replace_regular_file(self);
}

lum_status lum_file_replace_for(lum_scheduler *scheduler, const char *path, const void *data, size_t size,
                                lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    if (size)
        LUM_REQUIRE_ARGUMENT(data, LUM_ERROR_INVALID);
    lum_io_call call;
    const lum_status status = lum_io_begin(&call, scheduler, "write", path, timeout);
    if (status != LUM_OK)
        return status;
    replacement *self = malloc(sizeof *self);
    if (self)
        *self = (replacement){ .call = &call, .data = data, .size = size };
    const int result = self ? replace(self, path) : -ENOMEM;
    free(self);
    return lum_io_end(&call, lum_io_status(&call, result));
}

lum_status lum_file_replace(lum_scheduler *scheduler, const char *path, const void *data, size_t size)
{
    return lum_file_replace_for(scheduler, path, data, size, LUM_FOREVER);
}
