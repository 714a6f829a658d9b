/* Finds a module's file, checks it, and loads it.
 *
 * The loader's own messages are cryptic, and it crashes on a truncated file. So a file is looked at first. */
#include "module/module.h"

#include "base/hash.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CANNOT "cannot load module \"%s\""

/* The examples lie beside the library, so that a build folder never loads installed ones. */
static void example_path(char path[PATH_MAX], const char *name)
{
    static const char uninstalled[] = "/.libs";
    Dl_info library;
    const char *file = dladdr(uninstalled, &library) && library.dli_fname ? library.dli_fname : "";
    const char *slash = strrchr(file, '/');
    const int length = slash ? (int)(slash - file) : 0, mark = sizeof uninstalled - 1;
    const bool built = length >= mark && strncmp(slash - mark, uninstalled, (size_t)mark) == 0;
    snprintf(path, PATH_MAX, "%.*s/%s/%.255s.so", length, file,
             built ? "../../contrib/examples/.libs" : "lumina/examples", name);
}

static lum_status refuse_unknown_name(const char *name)
{
    char pattern[PATH_MAX], buffer[256];
    lum_text names = LUM_TEXT_IN(buffer);
    glob_t found;
    example_path(pattern, "*");
    if (glob(pattern, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *file = lum_base_name(found.gl_pathv[i]);
            lum_text_add_string(&names, i ? ", " : "; the examples are ");
            lum_text_add(&names, file, strlen(file) - strlen(".so"));
        }
        globfree(&found);
    }
    return lum_fail(LUM_ERROR_NOT_FOUND, CANNOT ": no such file or example%s", name, lum_text_string(&names));
}

/* A bare word is an example if there is one of that name. dlopen would look for any other in the system's folders. */
lum_status lum_module_locate(char path[PATH_MAX], const char *name)
{
    const bool bare = !strpbrk(name, "/.");
    char folder[PATH_MAX] = ".";
    example_path(path, name);
    if (bare && access(path, F_OK) == 0)
        return LUM_OK;
    if (*name == '/')
        *folder = '\0';
    else if (!getcwd(folder, sizeof folder))
        memcpy(folder, ".", 2);
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name + (*name == '/')) >= PATH_MAX)
        return lum_fail_errno(ENAMETOOLONG, CANNOT, name);
    return !bare || (*name && access(path, F_OK) == 0) ? LUM_OK : refuse_unknown_name(name);
}

/* What is wrong with an open file, or NULL. */
static const char *flaw_in(int descriptor)
{
    struct stat file;
    ElfW(Ehdr) header;
    if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return "it is not a module, but a folder or a device";
    const ssize_t length = pread(descriptor, &header, sizeof header, 0);
    if (length < SELFMAG || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return file.st_size ? "it is not a module, nor any shared library; build one with cc -shared -fPIC"
                            : "it is not a module, but an empty file";
    if (length != sizeof header)
        return "it is truncated";
    ElfW(Ehdr) own;
    Dl_info library;
    memcpy(&own, dladdr(ELFMAG, &library) ? library.dli_fbase : &header, sizeof own);
    if (header.e_ident[EI_CLASS] != own.e_ident[EI_CLASS] || header.e_machine != own.e_machine)
        return "it was built for another kind of processor";
    if (header.e_type != ET_DYN)
        return "it is not a module, but an object file or a program; build it with cc -shared -fPIC";

    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(descriptor, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
                sizeof segment ||
            (segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > (size_t)file.st_size))
            return "it is truncated";
    }
    if (header.e_shoff + (size_t)header.e_shnum * header.e_shentsize > (size_t)file.st_size)
        return "it is truncated";
    return NULL;
}

lum_status lum_module_inspect(const char *path, const char *name)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return lum_fail_errno(errno, CANNOT, name);
    const char *flaw = flaw_in(descriptor);
    close(descriptor);
    return flaw ? lum_fail(LUM_ERROR_INVALID, CANNOT ": %s", name, flaw) : LUM_OK;
}

static lum_status explain_loader(const char *name, const char *path, const char *complaint)
{
    static const char undefined[] = "undefined symbol: ";
    const char *symbol = strstr(complaint, undefined);
    if (symbol)
        return lum_fail(LUM_ERROR_NOT_FOUND, CANNOT ": unresolved symbol %s; link the library that has it%s", name,
                        symbol + strlen(undefined), strstr(symbol, ": lum_") ? ", or use a later Lumina" : "");
    if (strncmp(complaint, path, strlen(path)) == 0 && strncmp(complaint + strlen(path), ": ", 2) == 0)
        complaint += strlen(path) + 2;
    return lum_fail(LUM_ERROR_INVALID, CANNOT ": %s%s", name,
                    strstr(complaint, "executable") ? "it is not a module: " : "", complaint);
}

lum_status lum_module_read(lum_module *module, const lum_module *entry, const char *name)
{
    if (entry->abi_version != LUM_ABI_VERSION)
        return lum_fail(LUM_ERROR_INVALID,
                        CANNOT ": it was built for ABI version %u, and this Lumina has %d; rebuild it", name,
                        entry->abi_version, LUM_ABI_VERSION);
    for (size_t i = sizeof *module; i < entry->size; i++)
        if (((const char *)entry)[i])
            return lum_fail(LUM_ERROR_INVALID, CANNOT ": its LUM_MODULE sets a field of a later Lumina", name);
    *module = (lum_module){ 0 };
    memcpy(module, entry, LUM_MIN(entry->size, sizeof *module));
    if (!module->name || !*module->name)
        return lum_fail(LUM_ERROR_INVALID, CANNOT ": its LUM_MODULE has no .name", name);
    return LUM_OK;
}

lum_status lum_module_load(lum_module *module, void **library, const char *path, const char *name)
{
    if (lum_module_inspect(path, name) != LUM_OK)
        return lum_error_status();

    /* A library built with -ffast-math makes the loading thread flush tiny numbers to zero, and that thread alone. */
    fenv_t arithmetic;
    fegetenv(&arithmetic);
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    fesetenv(&arithmetic);
    if (!*library)
        return explain_loader(name, path, dlerror());
    const lum_module *entry = dlsym(*library, "lum_module_entry");
    if (!entry)
        return lum_fail(LUM_ERROR_INVALID, CANNOT ": it is not a module, since it has no LUM_MODULE", name);
    return lum_module_read(module, entry, name);
}

const void *lum_module_code(const lum_module *module)
{
    return module->declare ? module->declare : module->start ? module->start : module->stop;
}

typedef struct fingerprinting {
    uintptr_t code;
    uint64_t hash;
} fingerprinting;

/* The linker's build id is among its notes. Without one the code itself has to serve, which a breakpoint changes. */
static int fingerprint_object(struct dl_phdr_info *object, size_t size, void *data)
{
    static const char build_id[] = "\3\0\0\0GNU";
    fingerprinting *work = data;
    const ElfW(Phdr) *chosen = NULL, *end = object->dlpi_phdr + object->dlpi_phnum;
    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_LOAD && work->code - object->dlpi_addr - segment->p_vaddr < segment->p_filesz)
            chosen = segment;
    if (!chosen)
        return 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_NOTE &&
            memmem((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz, build_id, sizeof build_id))
            chosen = segment;
    work->hash = lum_hash_bytes((const void *)(object->dlpi_addr + chosen->p_vaddr), chosen->p_filesz);
    return 1;
}

uint64_t lum_module_fingerprint(const lum_module *module)
{
    fingerprinting work = { (uintptr_t)lum_module_code(module), 0 };
    dl_iterate_phdr(fingerprint_object, &work);
    return work.hash;
}
