#include <linux/bpf.h>
#include <linux/ptrace.h>
#include <stdbool.h>
#include <stddef.h>

#include <bpf/usdt.bpf.h>

char LICENSE[] SEC("license") = "Dual MIT/GPL";

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 32 << 20);
} events SEC(".maps");

SEC("usdt") int BPF_USDT(step, int first, int second)
{
    __u64 event[] = {bpf_ktime_get_ns(), (__u64)first << 32 | (__u32)second};

    return bpf_ringbuf_output(&events, event, sizeof event, BPF_RB_NO_WAKEUP);
}
