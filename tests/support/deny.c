/* One seccomp filter for each denial. */
#include "support/deny.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool install(int number, unsigned argument, struct sock_filter test, int error)
{
    const unsigned low_half = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint32_t) : 0;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                 offsetof(struct seccomp_data, args) + argument * sizeof(uint64_t) + low_half),
        test,
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = { sizeof filter / sizeof *filter, filter };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

bool deny_system_call(int number, int error)
{
    return install(number, 0, (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JA, 0, 0, 0), error);
}

bool deny_system_call_with(int number, unsigned argument, unsigned bits, int error)
{
    return install(number, argument, (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1), error);
}

bool deny_io_uring(int error)
{
    if (syscall(SYS_io_uring_setup, 0, NULL) < 0 && errno == ENOSYS)
        return true; /* as under qemu-user, which has no seccomp either */
    return deny_system_call(SYS_io_uring_setup, error) && deny_system_call(SYS_io_uring_enter, error) &&
           deny_system_call(SYS_io_uring_register, error);
}
