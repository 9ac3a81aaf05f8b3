# Expands a short script of kernel events into one for make-trace. A line is
#
#   TIME PID[/TID][@CPU] WHAT...    the CPU is the thread's last, or 0
#
# with WHAT as below, or "TIME lost CPU COUNT". Other lines are passed on.

BEGIN {
    count = split("cpu asleep io blocked stopped dead other recorder", names)
    for (i = 1; i <= count; i++)
        wait[names[i]] = i - 1
}

function ids(text, parts) {
    return split(text, parts, "/") == 2 ? parts[1] " " parts[2] : text " " text
}

function kernel(name, fields) {
    print "cpu", cpu[who] + 0
    print $1, "kernel:" name, ids(who), fields
}

$1 !~ /^[0-9]+$/ { print; next }
$2 == "lost" { print "cpu", $3; print "lost", $1, $4; next }
{
    if (split($2, parts, "@") == 2)
        cpu[parts[1]] = parts[2]
    who = parts[1]
}
$3 == "snapshot" { kernel($3, $4 " " wait[$5] " =" $6 " =" $7); next } # PARENT WAIT NAME [COMMAND]
$3 == "call" { kernel("syscall_entry_" $4, "0x1000 =main+0x10"); next }
$3 == "return" { kernel("syscall_exit_" $4, $5 + 0); next }
$3 == "fault" { kernel("page_fault_entry", "0x2000 " ($4 == "kernel")); next }
$3 == "faulted" { kernel("page_fault_exit", $4 == "major"); next }
$3 == "irq" { kernel("irq_entry", "9 =timer"); next }
$3 == "irq-done" { kernel("irq_exit", 9); next }
$3 == "softirq" { kernel("softirq_entry", "=RCU"); next }
$3 == "softirq-done" { kernel("softirq_exit", "=RCU"); next }
$3 == "out" { kernel("switch_out", wait[$4] " " $5 + 0); next } # WAIT [NEXT]
$3 == "in" { kernel("switch_in", $4 + 0); next }                # [PREVIOUS]
$3 == "wakes" { kernel("wakeup", ids($4)); next }
$3 == "forks" { kernel("fork", ids($4)); next }
$3 == "frees" { kernel("process_free", ids($4)); next }
$3 == "exec" { kernel($3, $5 + 0 " =" $4 " =/bin/" $4); next } # NAME [OLD-TID]
$3 == "rename" { kernel($3, $4 " =" $5); next }
$3 == "exit" { kernel($3, $4 + 0); next }
$3 == "probe" {
    if (!declared[$4]++)
        print "class p:" $4
    print "thread", ids(who), "app"
    print $1, "p:" $4
    next
}
{ print "script.awk: cannot read: " $0 >"/dev/stderr"; exit 1 }
