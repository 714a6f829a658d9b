/* Moves a loaded library's pages from its file to a copy, so that overwriting the file cannot change them.
 *
 * Each segment of the copy is mapped elsewhere, given the contents of the live one, and moved over it with mremap. No
 * page is ever made executable after it was writable, which a hardened service may not do. perf is not told of an
 * mremap, and the loader's list is untouched, so profilers and debuggers go on reading symbols from the file. */
#include "module/remap_library.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/status.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct search {
    const struct link_map *object;
    lum_segments found;
} search;

static int match_object(struct dl_phdr_info *object, size_t size, void *data)
{
    search *work = data;
    (void)size;
    if (object->dlpi_addr != work->object->l_addr)
        return 0;
    work->found = (lum_segments){ object->dlpi_phdr, object->dlpi_phnum, object->dlpi_addr };
    return 1;
}

lum_segments lum_segments_of(void *library)
{
    search work = { 0 };
    if (dlinfo(library, RTLD_DI_LINKMAP, &work.object) == 0)
        dl_iterate_phdr(match_object, &work);
    return work.found;
}

bool lum_segments_contain(const lum_segments *segments, uintptr_t address)
{
    for (size_t i = 0; i < segments->count; i++) {
        const ElfW(Phdr) *segment = &segments->headers[i];
        if (segment->p_type == PT_LOAD && address - segments->bias - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(lum_page_size() - 1);
}

static int protection_of(const ElfW(Phdr) * segment)
{
    return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

/* A page that is the same in both stays shared with the file. The words include the red zones between variables. */
__attribute__((no_sanitize("address"))) static void copy_differences(volatile uintptr_t *to, const uintptr_t *from,
                                                                     size_t size)
{
    for (size_t i = 0; i < size / sizeof *to; i++)
        if (to[i] != from[i])
            to[i] = from[i];
}

/* Code in memory differs from its file by a debugger's breakpoints. ASan's pwrite would refuse the red zones. */
static bool write_back(int copy, uintptr_t address, const ElfW(Phdr) * segment)
{
    for (size_t done = 0; done < segment->p_filesz;) {
        const long size =
            syscall(SYS_pwrite64, copy, address + done, segment->p_filesz - done, segment->p_offset + done);
        if (size <= 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

static bool detach_segment(const ElfW(Phdr) * segment, uintptr_t bias, int copy)
{
    const uintptr_t address = bias + segment->p_vaddr, start = page_of(address);
    const size_t size = lum_align_up(address + segment->p_filesz, lum_page_size()) - start;
    const bool is_writable = segment->p_flags & PF_W;
    if (!is_writable && !write_back(copy, address, segment))
        return false;
    void *pages = mmap(NULL, size, protection_of(segment), MAP_PRIVATE, copy, (off_t)page_of(segment->p_offset));
    if (pages == MAP_FAILED)
        return false;
    if (is_writable)
        copy_differences(pages, (const uintptr_t *)start, size);
    if (mremap(pages, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)start) != MAP_FAILED)
        return true;
    munmap(pages, size);
    return false;
}

/* As the loader did after it had relocated the library. */
static bool protect_relocations(const ElfW(Phdr) * segment, uintptr_t bias)
{
    const uintptr_t start = page_of(bias + segment->p_vaddr), end = page_of(bias + segment->p_vaddr + segment->p_memsz);
    return mprotect((void *)start, end - start, PROT_READ) == 0;
}

/* The loader knows a library by its inode. One page of the original stays mapped, out of reach, so that no later file
 * gets that number and is taken for this library. */
lum_status lum_segments_detach(const lum_segments *segments, int original, int copy)
{
    const ElfW(Phdr) *end = segments->headers + segments->count;
    bool done = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, original, 0) != MAP_FAILED;
    for (const ElfW(Phdr) *segment = segments->headers; done && segment < end; segment++)
        if (segment->p_type == PT_LOAD && segment->p_filesz)
            done = detach_segment(segment, segments->bias, copy);
    for (const ElfW(Phdr) *segment = segments->headers; done && segment < end; segment++)
        if (segment->p_type == PT_GNU_RELRO)
            done = protect_relocations(segment, segments->bias);
    return done ? LUM_OK : lum_fail_errno(errno, "cannot map its copy");
}
