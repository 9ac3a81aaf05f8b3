/* Gets the agent into a new program. */
#include "record/patch/jump.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>

#include "record/process/machine.h"

/* The labels are global, since link-time optimisation may move their users to another object. */
__asm__(".pushsection .rodata\n"
        ".globl agent_image_start, agent_image_end\n"
        ".hidden agent_image_start, agent_image_end\n"
        ".balign 16\n"
        "agent_image_start: .incbin \"agent.bin\"\n"
        "agent_image_end:\n"
        ".popsection");
extern const char agent_image_start[], agent_image_end[];

const void *jump_agent_image(size_t *size)
{
    *size = (uintptr_t)agent_image_end - (uintptr_t)agent_image_start;
    return agent_image_start;
}

uint64_t agent_entry(uint64_t agent, size_t member)
{
    uint32_t offset;

    memcpy(&offset, agent_image_start + member, sizeof offset);
    return agent + offset;
}

/*
 * The vDSO's last page has unused room, so nothing of the program's is overwritten or has to be put
 * back. Ours is the same as theirs. Returns the offset of the room, or 0.
 */
static size_t find_boot_room(void)
{
    const Elf64_Ehdr *vdso = (void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-*)
    size_t used = vdso ? vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize : 0;
    size_t page = getauxval(AT_PAGESZ), end = (used + page - 1) & -page;

    return end - used >= JUMP_BOOT_ROOM ? end - JUMP_BOOT_ROOM : 0;
}

bool jump_to_agent(pid_t pid, uint64_t vdso, struct agent_boot boot)
{
    const struct agent_header *header = (const void *)agent_image_start;
    size_t room = find_boot_room(), size = header->boot_end - header->boot;
    struct machine_state state;
    char code[JUMP_BOOT_ROOM];

    if (!room || !vdso || size > JUMP_BOOT_ROOM || !machine_get(&state, pid) ||
        !machine_is_native(&state))
        return false;

    AUTO_CLOSE memory = memory_open(pid);
    boot.entry = state.pc;
    memcpy(code, agent_image_start + header->boot, size);
    memcpy(code + size - sizeof boot, &boot, sizeof boot);
    if (!memory_put(memory, vdso + room, code, size))
        return false;
    machine_jump(&state, vdso + room);
    return true;
}
