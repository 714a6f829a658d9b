"""gdb commands for Lumina's fibers, in a live process or a core file. See lumina-debugging(7).

They need liblumina's debug information, and change nothing in the process.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import gdb
import gdb.unwinder

# What a function must preserve, and so all that a suspended stack needs: each register_member's index in a ucontext_t.
X86_64_REGISTERS = {"r12": 4, "r13": 5, "r14": 6, "r15": 7, "rbp": 10, "rbx": 11, "rsp": 15, "rip": 16}

PT_LOAD = 1


def library_value(name: str) -> gdb.Value:
    for symbol in gdb.lookup_static_symbols(name):
        if symbol.symtab.filename.endswith("job/scheduler.c"):
            return symbol.value()
    raise gdb.GdbError("liblumina is not loaded, or has no debug information")


def pointer_in(value: gdb.Value, type_name: str) -> gdb.Value:
    """The pointer that a variable holds, whether or not it is atomic."""
    pointer = gdb.lookup_type(f"struct {type_name}").pointer()
    return value.address.cast(pointer.pointer()).dereference()


def quoted(noun: str, name: gdb.Value) -> str:
    if not name:
        return noun
    try:
        text = name.string("utf-8", "replace")[:80]
    except gdb.MemoryError:
        text = ""
    return f'{noun} "{"".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)}"'


def all_fibers() -> Iterator[gdb.Value]:
    schedulers = library_value("schedulers")
    for index in range(schedulers.type.range()[1] + 1):
        scheduler = pointer_in(schedulers[index], "lum_scheduler")
        fiber = pointer_in(scheduler["stacks"]["newest"], "lum_fiber_context") if scheduler else scheduler
        while fiber:
            if not fiber["scheduler"]:
                raise gdb.GdbError('this core lacks the fibers\' stacks; make it with "lumina gcore", not "gcore"')
            yield fiber
            fiber = fiber["next_made"]


def fibers() -> Iterator[gdb.Value]:
    """Those that have a job."""
    return (fiber for fiber in all_fibers() if fiber["job_stack"]["top"])


def number_of(fiber: gdb.Value) -> int:
    return int(fiber["fiber_state"]["fiber_number"])


def carriers() -> dict[int, gdb.InferiorThread]:
    """The threads, by their stack pointers."""
    thread, frame = gdb.selected_thread(), gdb.selected_frame()
    found = {}
    for each in gdb.selected_inferior().threads():
        each.switch()
        found[int(gdb.newest_frame().read_register("sp"))] = each
    thread.switch()
    frame.select()
    return found


def carrier_of(fiber: gdb.Value, threads: dict[int, gdb.InferiorThread]) -> gdb.InferiorThread | None:
    low = int(fiber["continuation"]["stack_low"])
    high = low + int(fiber["continuation"]["stack_size"])
    return next((thread for pointer, thread in threads.items() if low <= pointer < high), None)


def job_label(job_state: gdb.Value) -> str:
    job = job_state["job"]
    return quoted("job", job["name"]) if job["name"] else f"an unnamed job ({job['run'].format_string(address=False)})"


def subject_label(subject: gdb.Value) -> str:
    return quoted(str(subject["kind"]).replace("LUM_WAIT_", "").lower(), subject["name"])


def describe(fiber: gdb.Value, thread: gdb.InferiorThread | None) -> str:
    job_state, waiter = fiber["job_stack"]["top"], fiber["job_stack"]["waiter"]
    parts = [job_label(job_state)]
    if thread:
        parts.append(f"running on thread {thread.num}")
    else:
        parts.append(f"waiting for {subject_label(waiter['subject'])}" if waiter else "ready to go on")
    lock = job_state["held"]
    while lock and len(parts) < 8:
        parts.append(f"holding {subject_label(lock['base']['subject'])}")
        lock = lock["next_held"]
    if job_state["parent"]:
        parts.append(f"within {job_label(job_state['parent'])}")
    return f"fiber {number_of(fiber)}: {', '.join(parts)}"


class FrameId:
    def __init__(self, sp: gdb.Value, pc: gdb.Value) -> None:
        self.sp = sp
        self.pc = pc


class Graft(gdb.unwinder.Unwinder):  # type: ignore[misc]
    """Makes a parked fiber the caller of the thread's newest frame. Unlike setting registers, this works on a core."""

    def __init__(self) -> None:
        super().__init__("lumina-fiber")
        self.registers: dict[str, gdb.Value] = {}
        self.level = 0

    def __call__(self, pending: Any) -> Any:
        if not self.registers or pending.level() != self.level:
            return None
        # gdb gives up on a caller that seems to lie deeper in the stack than its callee.
        info = pending.create_unwind_info(FrameId(self.registers["rsp"] - 8, pending.read_register("rip")))
        for name, value in self.registers.items():
            info.add_saved_register(name, value)
        return info

    def use(self, fiber: gdb.Value | None, level: int = 0) -> None:
        self.registers, self.level = {}, level
        if fiber is not None:
            saved = fiber["continuation"]["registers"]["uc_mcontext"]["gregs"]
            self.registers = {name: gdb.Value(int(saved[index])) for name, index in X86_64_REGISTERS.items()}
        gdb.invalidate_cached_frames()


GRAFT = Graft()


def run_in_parked(fiber: gdb.Value, command: str) -> None:
    if "x86-64" not in gdb.newest_frame().architecture().name():
        raise gdb.GdbError("a parked fiber's stack can be shown on x86-64 only")
    frame = gdb.newest_frame()
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    level = frame.level()
    borrowed = tuple(f"#{each} " for each in range(level + 1))
    GRAFT.use(fiber, level)
    try:
        gdb.execute(f"select-frame level {level + 1}")
        lines = gdb.execute(command or "backtrace", to_string=True).splitlines(keepends=True)
        gdb.write("".join(line for line in lines if not line.startswith(borrowed)))
    finally:
        GRAFT.use(None)


def segments_of(core: BinaryIO) -> list[tuple[int, int, int]]:
    """The offset, address and size of each piece of memory in a 64-bit core."""
    table, entry_size, count = struct.unpack("=32xQ14xHH", core.read(58))
    core.seek(table)
    entries = [struct.unpack_from("=I4xQQ8xQ", core.read(entry_size)) for _ in range(count)]
    return [(offset, address, size) for kind, offset, address, size in entries if kind == PT_LOAD]


def add_stacks_to(core: BinaryIO) -> None:
    segments = segments_of(core)
    for fiber in all_fibers():
        low, high = int(fiber["continuation"]["stack_low"]), int(fiber) + fiber.dereference().type.sizeof
        for offset, address, size in segments:
            if address <= low and high <= address + size:
                core.seek(offset + low - address)
                core.write(gdb.selected_inferior().read_memory(low, high - low))


class Lumina(gdb.Command):  # type: ignore[misc]
    """Commands for Lumina's fibers."""

    def __init__(self) -> None:
        super().__init__("lumina", gdb.COMMAND_STACK, prefix=True)


class ListFibers(gdb.Command):  # type: ignore[misc]
    """List the fibers that have a job, and what each waits for.
    Usage: lumina fibers [TEXT]
    With TEXT, list only those whose line contains it."""

    def __init__(self) -> None:
        super().__init__("lumina fibers", gdb.COMMAND_STACK)

    def invoke(self, argument: str, from_tty: bool) -> None:
        found = sorted(fibers(), key=number_of)
        threads = carriers() if found else {}
        for fiber in found:
            line = describe(fiber, carrier_of(fiber, threads))
            if argument in line:
                gdb.write(line + "\n")
        if not found:
            gdb.write("No fiber has a job.\n")


class ShowFiber(gdb.Command):  # type: ignore[misc]
    """Show a fiber's backtrace, or run a command on its stack.
    Usage: lumina fiber NUMBER [COMMAND]
    For example: lumina fiber 7 frame apply level 5 info locals"""

    def __init__(self) -> None:
        super().__init__("lumina fiber", gdb.COMMAND_STACK)

    def invoke(self, argument: str, from_tty: bool) -> None:
        number, _, command = argument.strip().partition(" ")
        if not number.isdecimal():
            raise gdb.GdbError("usage: lumina fiber NUMBER [COMMAND]")
        fiber = next((each for each in fibers() if number_of(each) == int(number)), None)
        if fiber is None:
            raise gdb.GdbError(f'fiber {number} has no job; "lumina fibers" lists those that have')
        thread = carrier_of(fiber, carriers())
        gdb.write(describe(fiber, thread) + "\n")
        if thread:
            gdb.execute(f"thread apply {thread.num} -q {command or 'backtrace'}")
        else:
            run_in_parked(fiber, command)


class SaveCore(gdb.Command):  # type: ignore[misc]
    """Save a core file, with the fibers' stacks.
    Usage: lumina gcore FILE
    From Linux 6.13 on, gcore itself leaves them out: it gives up on a mapping at its first guard region."""

    def __init__(self) -> None:
        super().__init__("lumina gcore", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("usage: lumina gcore FILE")
        gdb.execute(f"gcore {argument}")
        with open(os.path.expanduser(argument), "r+b") as core:
            add_stacks_to(core)


gdb.unwinder.register_unwinder(None, GRAFT, replace=True)
Lumina()
ListFibers()
ShowFiber()
SaveCore()
