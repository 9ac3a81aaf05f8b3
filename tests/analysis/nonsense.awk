# usage: awk -v seed=N -f nonsense.awk
# Prints events for script.awk in no sensible order, from a few threads that reuse their ids.

function one_of(choices, list) { return list[1 + int(rand() * split(choices, list, ","))] }
function task() { return one_of("1,1,1/2,1/3,2,2/3,3,0,4294967295") }

BEGIN {
    srand(seed)
    for (i = 0; i < 1500; i++) {
        now += int(rand() * 4)
        if (rand() < 0.01) {
            print now, "lost", one_of("0,1"), one_of("0,5")
            continue
        }
        if (rand() < 0.06)
            what = one_of("forks " task() ",exit,out dead,rename 1 b,exec a " one_of("0,2,3") \
                          ",exec b,snapshot 2 " one_of("cpu,asleep,dead") " a")
        else
            what = one_of("call read,call poll,return read,return poll -4,fault,fault kernel," \
                          "faulted,irq,irq-done,softirq,softirq-done,in,in,out cpu,out io," \
                          "wakes " task() ",probe a_start,probe a_done,probe b_start,probe b_done")
        print now, task() "@" one_of("0,1"), what
    }
}
