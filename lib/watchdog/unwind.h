/* Walks stacks that are standing still, from the watchdog's thread. */
#pragma once

#include "watchdog/process_dump.h"

#include <ucontext.h>

enum {
    LUM_MAX_REGISTERS = 33
};

/* By libunwind's numbers. */
typedef struct lum_registers {
    uintptr_t values[LUM_MAX_REGISTERS];
} lum_registers;

/* A stack, and where each of its frames lay. */
typedef struct lum_walk {
    const lum_stack *stack;
    uintptr_t stack_pointers[LUM_MAX_FRAMES];
} lum_walk;

lum_status lum_unwind_open(void);
void lum_unwind_close(void);

/* Call for each new dump, once its objects are listed. */
void lum_unwind_begin(lum_dump *fresh);

/* From the ucontext_t at `address`. */
lum_registers lum_registers_read(uintptr_t address);

/* Most code can be unwound from these two alone, which is all that the kernel tells of a sleeping thread. */
lum_registers lum_registers_at(uintptr_t stack_pointer, uintptr_t instruction);

uintptr_t lum_registers_stack_pointer(const lum_registers *registers);

/* `interrupted` says that a signal stopped the code; otherwise it is in a call. */
void lum_unwind(lum_walk *walk, const lum_registers *registers, bool interrupted, lum_time deadline);
