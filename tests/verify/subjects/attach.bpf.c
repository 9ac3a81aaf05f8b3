#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <stdbool.h>
#include <stddef.h>

#include <bpf/usdt.bpf.h>

char LICENSE[] SEC("license") = "Dual MIT/GPL";

SEC("usdt") int probe(struct pt_regs *context)
{
    long value;

    return bpf_usdt_arg(context, 0, &value);
}
