/* The control socket's file. */
#pragma once

#include <lumina/status.h>

#include <sys/stat.h>
#include <sys/un.h>

typedef struct lum_socket_file {
    int descriptor; /* listens, and never blocks */
    struct sockaddr_un address;
    struct stat made;
} lum_socket_file;

/* It is for its owner alone, and takes the place of one that nobody listens on. */
lum_status lum_socket_file_open(lum_socket_file *file, const char *path);

/* Removes the file, unless that has become another's. */
void lum_socket_file_close(lum_socket_file *file);
