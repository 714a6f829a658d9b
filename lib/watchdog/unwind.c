/* Unwinds stacks with libunwind, which treats this process as a remote one.
 *
 * Unwinding locally, it would take the dynamic loader's lock, which a stuck thread may hold, and would trust whatever a
 * smashed stack says. This way it finds unwind tables in the dump's objects, and reads memory through lum_peek. */
#include "watchdog/unwind.h"

#include "watchdog/safe_read.h"

#include <dwarf.h>
#include <libunwind.h>
#include <string.h>

/* Every libunwind exports this for profilers, and none declares it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table, unw_proc_info_t *function,
                        int need_unwind_info, void *registers);

/* The start of .eh_frame_hdr, as every linker writes it. Pairs of 32-bit offsets follow. */
typedef struct frame_index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
} frame_index;

static unw_addr_space_t address_space;
static lum_dump *dump;

#if defined(__x86_64__)
enum {
    STACK_POINTER = UNW_X86_64_RSP,
    INSTRUCTION = UNW_X86_64_RIP
};

static void convert(lum_registers *registers, const mcontext_t *machine)
{
    static const int order[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
                                 REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };
    for (size_t i = 0; i < LUM_COUNT_OF(order); i++)
        registers->values[i] = (uintptr_t)machine->gregs[order[i]];
}

static void undo_call(lum_registers *registers)
{
    LUM_PEEK(&registers->values[INSTRUCTION], registers->values[STACK_POINTER]);
    registers->values[STACK_POINTER] += sizeof(uintptr_t);
}
#elif defined(__aarch64__)
enum {
    STACK_POINTER = UNW_AARCH64_SP,
    INSTRUCTION = UNW_AARCH64_PC
};

static void convert(lum_registers *registers, const mcontext_t *machine)
{
    memcpy(registers->values, machine->regs, sizeof machine->regs);
    registers->values[STACK_POINTER] = machine->sp;
    registers->values[INSTRUCTION] = machine->pc;
}

static void undo_call(lum_registers *registers)
{
    registers->values[INSTRUCTION] = registers->values[UNW_AARCH64_X30];
}
#else
#error "The watchdog knows the registers of x86-64 and AArch64 only"
#endif

lum_registers lum_registers_read(uintptr_t address)
{
    lum_registers registers = { 0 };
    mcontext_t machine;
    LUM_PEEK(&machine, address + offsetof(ucontext_t, uc_mcontext));
    convert(&registers, &machine);
    return registers;
}

lum_registers lum_registers_at(uintptr_t stack_pointer, uintptr_t instruction)
{
    return (lum_registers){ .values = { [STACK_POINTER] = stack_pointer, [INSTRUCTION] = instruction } };
}

uintptr_t lum_registers_stack_pointer(const lum_registers *registers)
{
    return registers->values[STACK_POINTER];
}

static int find_function(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *function, int need_unwind_info,
                         void *registers)
{
    const lum_object *object = lum_dump_object(dump, address);
    frame_index index;
    if (!object || !LUM_PEEK(&index, object->frame_index) || index.count_encoding != DW_EH_PE_udata4 ||
        index.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return -UNW_ENOINFO;
    unw_dyn_info_t table = { .start_ip = object->start,
                             .end_ip = object->end,
                             .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                             .u.rti = { .segbase = object->frame_index,
                                        .table_data = object->frame_index + sizeof index,
                                        .table_len = index.count * sizeof(int32_t[2]) / sizeof(unw_word_t) } };
    return search_unwind_table(space, address, &table, function, need_unwind_info, registers);
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *function, void *registers)
{
    (void)space, (void)function, (void)registers;
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *registers)
{
    (void)space, (void)list, (void)registers;
    return -UNW_ENOINFO;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write, void *registers)
{
    (void)space, (void)registers;
    return !write && LUM_PEEK(value, address) ? 0 : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write, void *registers)
{
    (void)space;
    if (write || number < 0 || number >= LUM_MAX_REGISTERS)
        return -UNW_EBADREG;
    *value = ((const lum_registers *)registers)->values[number];
    return 0;
}

static int read_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                               void *registers)
{
    (void)space, (void)number, (void)value, (void)write, (void)registers;
    return -UNW_EBADREG;
}

lum_status lum_unwind_open(void)
{
    unw_accessors_t accessors = { .find_proc_info = find_function,
                                  .put_unwind_info = release_function,
                                  .get_dyn_info_list_addr = find_generated_code,
                                  .access_mem = read_memory,
                                  .access_reg = read_register,
                                  .access_fpreg = read_float_register };
    address_space = unw_create_addr_space(&accessors, 0);
    if (!address_space)
        return lum_fail(LUM_ERROR_NO_MEMORY, "cannot allocate the watchdog's unwinder");
    unw_set_caching_policy(address_space, UNW_CACHE_GLOBAL);
    return LUM_OK;
}

void lum_unwind_close(void)
{
    if (address_space)
        unw_destroy_addr_space(address_space);
    address_space = NULL;
}

void lum_unwind_begin(lum_dump *fresh)
{
    dump = fresh;
    unw_flush_cache(address_space, 0, 0);
}

typedef struct frame {
    uintptr_t address, stack_pointer;
} frame;

/* Once it is full, its last LUM_OUTER_FRAMES serve as a ring. */
typedef struct trail {
    size_t depth;
    frame frames[LUM_MAX_FRAMES];
} trail;

static size_t slot_of(size_t depth)
{
    const size_t inner = LUM_MAX_FRAMES - LUM_OUTER_FRAMES;
    return depth < inner ? depth : inner + (depth - inner) % LUM_OUTER_FRAMES;
}

/* A return address may belong to the next line, or the next function, so the byte before it stands for the call. */
static void follow(trail *path, lum_registers registers, bool interrupted, lum_time deadline)
{
    if (interrupted && !lum_dump_object(dump, registers.values[INSTRUCTION])) {
        path->frames[path->depth++] = (frame){ registers.values[INSTRUCTION], registers.values[STACK_POINTER] };
        undo_call(&registers); /* most likely it called through a bad pointer */
        interrupted = false;
    }
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, address_space, &registers) != 0)
        return;
    unw_word_t address, stack_pointer;
    while (unw_get_reg(&cursor, UNW_REG_IP, &address) == 0 && unw_get_reg(&cursor, UNW_REG_SP, &stack_pointer) == 0 &&
           address != 0) {
        path->frames[slot_of(path->depth++)] = (frame){ address - !interrupted, stack_pointer };
        interrupted = false;
        const bool late = path->depth > LUM_MAX_FRAMES && lum_clock_now() > deadline;
        if (late || !lum_dump_object(dump, address) || unw_step(&cursor) <= 0)
            break;
    }
}

void lum_unwind(lum_walk *walk, const lum_registers *registers, bool interrupted, lum_time deadline)
{
    trail path = { 0 };
    follow(&path, *registers, interrupted, deadline);

    union {
        lum_stack stack;
        char room[sizeof(lum_stack) + LUM_MAX_FRAMES * sizeof(lum_place *)];
    } key;
    key.stack.count = LUM_MIN(path.depth, LUM_MAX_FRAMES);
    key.stack.left_out = path.depth - key.stack.count;
    for (size_t i = 0; i < key.stack.count; i++) {
        const frame *found = &path.frames[slot_of(i < LUM_MAX_FRAMES - LUM_OUTER_FRAMES ? i : i + key.stack.left_out)];
        key.stack.frames[i] = lum_dump_place(dump, found->address);
        walk->stack_pointers[i] = found->stack_pointer;
    }
    const size_t size = sizeof(lum_stack) + key.stack.count * sizeof(lum_place *);
    walk->stack = lum_dump_intern(dump, LUM_RECORD_STACK, &key, size, size);
}
