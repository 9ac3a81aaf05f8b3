/* All the BPF programs, as one object. ../hooks.c says where each is attached. */
#include "syscall-events.h"
#include "devices.h"
#include "interrupts.h"
#include "loads.h"
#include "members.h"
#include "memory.h"
#include "processes.h"

/* The kernel lends its tracing helpers only to programs that may be used under the GPL. */
const char licence[] SEC("license") = "Dual MIT/GPL";
