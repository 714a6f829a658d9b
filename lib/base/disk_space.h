/* Measures the free space of a file system, and the space that a file takes. Safe in a signal handler. */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* The bytes that an ordinary user may still write. A file system that does not say has plenty. */
static inline uint64_t lum_disk_room(int descriptor)
{
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0 || system.f_blocks == 0)
        return UINT64_MAX / 2;
    return (uint64_t)system.f_bavail * (uint64_t)system.f_frsize;
}

/* 0 if there is no such file. */
static inline uint64_t lum_disk_file_size(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? (uint64_t)status.st_size : 0;
}
