# shellcheck shell=bash
# Input devices for the real GLFW to find, where there is no /dev/uinput. It brings display.sh with it.
# shellcheck source=tests/render/display.sh
. "$(dirname "${BASH_SOURCE[0]}")/../render/display.sh"

# Makes evdev.so, for LD_PRELOAD. It has the folder dev stand for /dev/input, with a pipe for each device, and answers
# the ioctls and /proc/bus/input/devices from what `plug` has written beside that.
build_evdev() {
    cc -shared -fPIC -x c - -o evdev.so -ldl <<'END'
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/input.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

typedef struct device {
    char name[128];
    struct input_id id;
    unsigned long keys[KEY_CNT / 64], axes[1], triggers[1];
} device;

static int numbers[1024]; /* + 1, by descriptor */

static int describe(int number, device *own)
{
    char path[32];
    unsigned code;
    sprintf(path, "dev/about%d", number);
    FILE *file = REAL(fopen)(path, "r");
    if (!file)
        return 0;
    *own = (device){ 0 };
    fscanf(file, "%[^\n] %hx %hx %hx %hx", own->name, &own->id.bustype, &own->id.vendor, &own->id.product, &own->id.version);
    for (char kind; fscanf(file, " %c%x", &kind, &code) == 2;) {
        (kind == 'k' ? own->keys : own->axes)[code / 64] |= 1ul << code % 64;
        own->triggers[0] |= kind == 't' ? 1ul << code : 0;
    }
    return fclose(file) == 0;
}

static int is_forbidden(const char *path)
{
    int number;
    device own;
    return sscanf(path, "/dev/input/event%d", &number) == 1 && describe(number, &own) && strstr(own.name, "Forbidden");
}

DIR *opendir(const char *path) { return REAL(opendir)(strcmp(path, "/dev/input") ? path : "dev"); }
int access(const char *path, int mode) { return is_forbidden(path) ? errno = EACCES, -1 : REAL(access)(path, mode); }

int inotify_add_watch(int watcher, const char *path, uint32_t mask)
{
    return REAL(inotify_add_watch)(watcher, strcmp(path, "/dev/input") ? path : "dev", mask);
}

int open(const char *path, int flags, ...)
{
    char own[32];
    int number;
    va_list arguments;
    va_start(arguments, flags);
    const int mode = va_arg(arguments, int);
    va_end(arguments);
    if (sscanf(path, "/dev/input/event%d", &number) != 1)
        return REAL(open)(path, flags, mode);
    sprintf(own, "dev/event%d", number);
    const int descriptor = is_forbidden(path) ? -1 : REAL(open)(own, O_RDWR | O_NONBLOCK);
    if (descriptor >= 0)
        numbers[descriptor] = number + 1;
    return descriptor;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int ioctl(int descriptor, unsigned long request, ...)
{
    device own;
    va_list arguments;
    va_start(arguments, request);
    void *answer = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) != 'E' || !describe(numbers[descriptor] - 1, &own))
        return REAL(ioctl)(descriptor, request, answer);
    const unsigned code = _IOC_NR(request) - _IOC_NR(EVIOCGABS(0));
    if (request == EVIOCGID)
        memcpy(answer, &own.id, sizeof own.id);
    else if (_IOC_NR(request) == _IOC_NR(EVIOCGNAME(0)))
        strcpy(answer, own.name);
    else if (_IOC_NR(request) == _IOC_NR(EVIOCGBIT(0, 0)))
        *(char *)answer = 1 << EV_KEY | 1 << EV_ABS;
    else if (code < ABS_CNT)
        *(struct input_absinfo *)answer = (struct input_absinfo){ own.triggers[0] >> code & 1 ? -100 : 0, -100, 100 };
    else
        memcpy(answer, _IOC_NR(request) == _IOC_NR(EVIOCGBIT(EV_KEY, 0)) ? own.keys : own.axes, _IOC_SIZE(request));
    return 0;
}

FILE *fopen(const char *path, const char *mode)
{
    device own;
    if (strcmp(path, "/proc/bus/input/devices"))
        return REAL(fopen)(path, mode);
    FILE *list = tmpfile();
    for (int number = 0; number < 16 && REAL(access)("sandbox", F_OK) != 0; number++) {
        if (!describe(number, &own))
            continue;
        fprintf(list, "I: Bus=%04x Vendor=%04x Product=%04x Version=%04x\nN: Name=\"%s\"\nP: Phys=\n"
                      "H: Handlers=event%d js0 \nB: PROP=0\nB: EV=b\nB: KEY=",
                own.id.bustype, own.id.vendor, own.id.product, own.id.version, own.name, number);
        for (int word = KEY_CNT / 64, has_begun = 0; word--;)
            if ((has_begun |= own.keys[word] || !word))
                fprintf(list, word ? "%lx " : "%lx\n", own.keys[word]);
        fprintf(list, "B: ABS=%lx\n\n", own.axes[0]);
    }
    rewind(list);
    return list;
}
END
}

# plug NUMBER NAME 'BUS VENDOR PRODUCT VERSION' INPUT...: in hexadecimal. An input is k, a or t before the code of a key,
# of an axis, or of one that rests at its least. Each axis is from -100 to 100.
plug() {
    mkdir -p dev
    printf '%s\n' "${@:2}" >about
    mv about "dev/about$1"
    mkfifo "dev/event$1"
}

unplug() {
    rm "dev/event$1" "dev/about$1"
}

# send NUMBER INPUT VALUE: writes a struct input_event.
send() {
    local type=3 code=$((16#${2:1})) bytes
    [[ $2 != k* ]] || type=1
    printf -v bytes '\\x%02x' 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 "$type" 0 $((code & 255)) $((code >> 8)) \
        $(($3 & 255)) $(($3 >> 8 & 255)) $(($3 >> 16 & 255)) $(($3 >> 24 & 255))
    printf '%b' "$bytes" | dd of="dev/event$1" bs=24 iflag=fullblock status=none
}
