/* The fiber switch for x86-64: void lum_switch(ucontext_t *from, ucontext_t *to)
 *
 * swapcontext without its system call: saves only what a function must preserve, in the same places.
 * This object has no CET note, on purpose: that keeps shadow stacks off for the library, which this would break. */

        .text
        .globl  lum_switch
        .hidden lum_switch
        .type   lum_switch, @function
        .p2align 4
lum_switch:
        .cfi_startproc
        mov     (%rsp), %rax
        lea     8(%rsp), %rcx
        mov     %r12, 72(%rdi)
        mov     %r13, 80(%rdi)
        mov     %r14, 88(%rdi)
        mov     %r15, 96(%rdi)
        mov     %rbp, 120(%rdi)
        mov     %rbx, 128(%rdi)
        mov     %rcx, 160(%rdi)
        mov     %rax, 168(%rdi)

        /* The registers belong to neither stack from here on, so a backtrace must stop. */
        .cfi_undefined rip
        mov     72(%rsi), %r12
        mov     80(%rsi), %r13
        mov     88(%rsi), %r14
        mov     96(%rsi), %r15
        mov     120(%rsi), %rbp
        mov     128(%rsi), %rbx
        mov     160(%rsi), %rsp

        /* A return, not a jump, keeps the processor's stack of predicted returns in step. */
        push    168(%rsi)
        ret
        .cfi_endproc
        .size   lum_switch, . - lum_switch

        .section .note.GNU-stack, "", @progbits
