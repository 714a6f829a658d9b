/* Creates and removes the control socket.
 *
 * A socket that is bound but does not listen yet looks stale, so the folder is locked for that moment. */
#include "console/socket.h"

#include "base/status.h"

#include <lumina/clock.h>

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

static int make_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Anybody can lock a folder, so it does not insist. */
static int lock_folder(struct sockaddr_un address)
{
    const int folder = open(dirname(address.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && tries < 200;
         tries++)
        usleep(1000);
    return folder;
}

static lum_status clear_way(const struct sockaddr_un *address)
{
    struct stat there;
    if (lstat(address->sun_path, &there) != 0)
        return LUM_OK;
    if (!S_ISSOCK(there.st_mode))
        return lum_fail(LUM_ERROR_INVALID, "it is a file of another kind");
    const int probe = make_socket();
    const int error = probe >= 0 && connect(probe, (const struct sockaddr *)address, sizeof *address) == 0 ? 0 : errno;
    if (probe >= 0)
        close(probe);
    if (error == 0 || error == EAGAIN)
        return lum_fail(LUM_ERROR_DENIED, "another process is listening there");
    if (error != ECONNREFUSED || unlink(address->sun_path) != 0)
        return lum_fail_errno(error == ECONNREFUSED ? errno : error, "the socket that is there cannot be replaced");
    return LUM_OK;
}

/* The file takes its mode from the descriptor, so there is no moment at which others could connect. */
static lum_status bind_file(lum_socket_file *file)
{
    if (clear_way(&file->address) != LUM_OK)
        return lum_error_status();
    if ((file->descriptor = make_socket()) >= 0 && fchmod(file->descriptor, 0600) == 0 &&
        bind(file->descriptor, (const struct sockaddr *)&file->address, sizeof file->address) == 0 &&
        listen(file->descriptor, SOMAXCONN) == 0 && lstat(file->address.sun_path, &file->made) == 0)
        return LUM_OK;
    const lum_status status = lum_fail_errno(errno, "it cannot be made");
    if (file->descriptor >= 0)
        close(file->descriptor);
    return status;
}

lum_status lum_socket_file_open(lum_socket_file *file, const char *path)
{
    *file = (lum_socket_file){ .address.sun_family = AF_UNIX };
    if (!memccpy(file->address.sun_path, path, '\0', sizeof file->address.sun_path))
        return lum_fail(LUM_ERROR_LIMIT, "the control socket's path has %zu bytes, and the limit is %zu", strlen(path),
                        sizeof file->address.sun_path - 1);
    const int folder = lock_folder(file->address);
    const lum_status status = bind_file(file);
    if (folder >= 0)
        close(folder);
    return status == LUM_OK ? LUM_OK : lum_fail(status, "the control socket \"%s\": %s", path, lum_error_message());
}

void lum_socket_file_close(lum_socket_file *file)
{
    struct stat there;
    if (lstat(file->address.sun_path, &there) == 0 && there.st_dev == file->made.st_dev &&
        there.st_ino == file->made.st_ino)
        unlink(file->address.sun_path);
    close(file->descriptor);
}
