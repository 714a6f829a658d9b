/* no-io-uring COMMAND [ARGUMENT...] runs a command with io_uring denied. Its own exit statuses are those of env. */
#include "support/deny.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: no-io-uring COMMAND [ARGUMENT...]\n", stderr);
        return 125;
    }
    if (!deny_io_uring(EPERM)) {
        perror("no-io-uring: cannot install a seccomp filter");
        return 125;
    }
    execvp(argv[1], argv + 1);
    const int status = errno == ENOENT ? 127 : 126;
    perror(argv[1]);
    return status;
}
