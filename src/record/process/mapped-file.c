#include "record/process/mapped-file.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static struct {
    char *bytes;
    size_t size;
    size_t page_size;
    volatile sig_atomic_t is_cut;
    struct sigaction earlier_action;
} file;

static bool fill_with_zeros(size_t offset)
{
    size_t start = offset & -file.page_size;

    return mmap(file.bytes + start, file.size - start, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void take_fault(int number, siginfo_t *information, void *context)
{
    size_t offset = (uintptr_t)information->si_addr - (uintptr_t)file.bytes;
    bool is_in_file = information->si_code == BUS_ADRERR && offset < file.size;

    (void)context;
    if (is_in_file && fill_with_zeros(offset)) {
        file.is_cut = true;
        return;
    }
    sigaction(number, &file.earlier_action, NULL);
    raise(number);
}

char *mapped_file_open(int fd, size_t size)
{
    const struct sigaction action = {.sa_sigaction = take_fault, .sa_flags = SA_SIGINFO};

    file.bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    if (file.bytes == MAP_FAILED)
        return NULL;
    file.size = size;
    file.page_size = getpagesize();
    file.is_cut = false;
    sigaction(SIGBUS, &action, &file.earlier_action);
    return file.bytes;
}

bool mapped_file_close(void)
{
    sigaction(SIGBUS, &file.earlier_action, NULL);
    munmap(file.bytes, file.size);
    return !file.is_cut;
}
