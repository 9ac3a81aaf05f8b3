# usage: awk -v seed=N [-v losses=1] -f simulate.awk
#
# Simulates threads on two CPUs, and prints their events for script.awk. It knows what each thread
# does at each moment, and writes the sums to the file "truth" as JSON. With losses, it sometimes
# drops a CPU's events for a while.

function pick(count) { return int(rand() * count) }
function name(t) { return pid[t] "/" t }
function top(t) { return frames[t, depth[t]] }
function push(t, state) { frames[t, ++depth[t]] = state }

function emit(c, who, what) {
    if (dropping[c] && --dropping[c] > 0) {
        if (!is_noted[c]++)
            print now, "lost", c, dropping[c]
        return
    }
    print now, who "@" c, what
    is_noted[c] = 0
    if (losses && pick(150) == 0)
        dropping[c] = 2 + pick(30)
}

function pass_time(length_, t, state, p) {
    for (t in pid) {
        if (t in is_dead)
            continue
        state = t in wait ? wait[t] : top(t)
        spent[t, state] += length_
        for (p = 0; p < 2; p++)
            if (is_open[t, p])
                pending[t, p, state] += length_
    }
    now += length_
}

function wake(c, who, t) {
    t = 100 + pick(last - 99)
    if (t in wait && wait[t] != "cpu_wait" && !(t in is_dead)) {
        emit(c, who, "wakes " name(t))
        wait[t] = "cpu_wait"
    }
}

function leave_cpu(c, t, word, state) {
    emit(c, name(t), "out " word)
    wait[t] = state
    running[c] = 0
}

function fire(t, p, i) {
    print now, name(t), "probe s" p (is_open[t, p] ? "_done" : "_start")
    for (i = 1; is_open[t, p] && i <= state_count; i++) {
        in_span[p, states[i]] += pending[t, p, states[i]]
        pending[t, p, states[i]] = 0
    }
    is_open[t, p] = !is_open[t, p]
}

function enter(c, t, what, state) {
    emit(c, name(t), what)
    push(t, state)
}

function leave(c, t, what) {
    emit(c, name(t), what)
    depth[t]--
}

function fork(c, t, child) {
    child = ++last
    pid[child] = pick(2) ? child : pid[t]
    emit(c, name(t), "forks " name(child))
    push(child, "own_code")
    push(child, "other_kernel")
    wait[child] = "cpu_wait"
}

function step_in_call(c, t, dice) {
    if (dice < 40) {
        leave(c, t, "return read " (pick(4) ? 1 : -2))
    } else if (dice < 55) {
        leave_cpu(c, t, "asleep", "asleep")
    } else if (dice < 62) {
        leave_cpu(c, t, "blocked", "blocked")
    } else if (dice < 70) {
        enter(c, t, "fault kernel", "fault")
    } else if (dice < 76 && last < 112) {
        fork(c, t)
    } else if (dice < 78 && t != pid[t]) {
        emit(c, name(t), "exit")
        emit(c, name(t), "out dead")
        is_dead[t] = 1
        running[c] = 0
    } else {
        wake(c, name(t))
    }
}

function step(c, t, dice, state) {
    t = running[c]
    if (!t) {
        wake(c, 0)
        t = 100 + pick(last - 99)
        if (t in wait && wait[t] == "cpu_wait") {
            delete wait[t]
            running[c] = t
            emit(c, name(t), "in")
        }
        return
    }
    state = top(t)
    dice = pick(100)
    if (pick(10) == 0 && depth[t] < 6)
        enter(c, t, "irq", "irq")
    else if (state == "irq")
        leave(c, t, "irq-done")
    else if (state == "softirq")
        leave(c, t, "softirq-done")
    else if (pick(20) == 0)
        enter(c, t, "softirq", "softirq")
    else if (pick(15) == 0)
        leave_cpu(c, t, "cpu", "cpu_wait")
    else if (state == "other_kernel")
        leave(c, t, "return clone")
    else if (state == "fault" && dice < 30)
        leave_cpu(c, t, "io", "io_wait")
    else if (state == "fault")
        leave(c, t, "faulted")
    else if (state == "syscall")
        step_in_call(c, t, dice)
    else if (dice < 50)
        enter(c, t, "call read", "syscall")
    else if (dice < 65)
        enter(c, t, "fault", "fault")
    else
        fire(t, pick(2))
}

function unwind(c, t, exits) {
    exits["irq"] = "irq-done"
    exits["softirq"] = "softirq-done"
    exits["fault"] = "faulted"
    exits["syscall"] = "return read"
    exits["other_kernel"] = "return clone"
    while (depth[t] > 1) {
        pass_time(1)
        leave(c, t, exits[top(t)])
    }
    leave_cpu(c, t, "cpu", "cpu_wait")
}

function write_split(kind, key, sums, i) {
    printf "{\"%s\":%d,\"time\":{", kind, key >"truth"
    for (i = 1; i <= state_count; i++)
        printf "%s\"%s\":%d", (i > 1 ? "," : ""), states[i], sums[key, states[i]] >"truth"
    print "}}" >"truth"
}

BEGIN {
    srand(seed)
    state_count = split("own_code syscall fault irq softirq other_kernel cpu_wait io_wait asleep " \
                        "blocked", states)
    for (last = 100; last < 103; last++) {
        pid[last] = last
        print 0, name(last), "snapshot 1 asleep app app"
        push(last, "own_code")
        push(last, "syscall")
        wait[last] = "asleep"
    }
    last--
    for (round = 0; round < 4000; round++) {
        pass_time(1 + pick(50))
        step(pick(2))
    }

    # The threads leave their frames, one at a time, since a frame without an exit is in doubt.
    losses = dropping[0] = dropping[1] = 0
    for (c = 0; c < 2; c++)
        if (running[c])
            unwind(c, running[c])
    for (t = 100; t <= last; t++) {
        if (t in is_dead || depth[t] == 1)
            continue
        if (wait[t] != "cpu_wait")
            emit(0, 0, "wakes " name(t))
        delete wait[t]
        emit(0, name(t), "in")
        unwind(0, t)
    }
    print "end", now
    for (t = 100; t <= last; t++)
        write_split("tid", t, spent)
    for (p = 0; p < 2; p++)
        write_split("span", p, in_span)
}
