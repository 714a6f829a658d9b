/* Finds the user's XDG folders, and splits paths. As the XDG rules say, a variable that is not an absolute path counts
 * as unset. */
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool lum_folder_add_user(lum_text *path, const char *variable, const char *fallback)
{
    const char *own = secure_getenv(variable), *base = own && own[0] == '/' ? own : secure_getenv("HOME");
    if (!base || base[0] != '/')
        return false;
    size_t length = strlen(base);
    while (length && base[length - 1] == '/')
        length--;
    lum_text_add(path, base, length);
    lum_text_add_string(path, base == own ? "" : "/");
    lum_text_add_string(path, base == own ? "" : fallback);
    return true;
}

void lum_path_add_name(lum_text *path, const char *name)
{
    for (const char *next = name; *next; next++)
        lum_text_add(path, *next == '/' || (*next == '.' && next == name) ? "_" : next, 1);
}

int lum_folder_make(const char *folder, lum_folder_mode mode)
{
    char path[PATH_MAX];
    if (strlen(folder) >= sizeof path)
        return ENAMETOOLONG;
    memcpy(path, folder, strlen(folder) + 1);
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, mode);
    }
    if (mkdir(path, mode) != 0 && errno != EEXIST)
        return errno;
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        return ENOTDIR;
    return faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

const char *lum_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
