# Prints a script for make-trace from `seed`, and writes to `expected` what dump must show of it.

function below(limit) {
    return int(rand() * limit)
}

function declare(    count, i, line) {
    class_count++
    count = field_count[class_count] = below(5)
    for (i = 1; i <= count; i++)
        line = line " " (type[class_count, i] = types[1 + below(type_count)]) ":f" i
    print "class p:e" class_count line
}

# Sets `word` for the script, and returns dump's text.
function value(kind,    bits, text) {
    if (kind == "text") {
        text = substr("the_quick_brown_fox", 1, below(20))
        word = below(5) == 0 ? "?" : text != "" && below(4) == 0 ? "~" text : "=" text
        return word == "?" ? "<unreadable>" : word ~ /^~/ ? text "<cut>" : text
    }
    if (kind == "pointer")
        return word = sprintf("0x%x", below(2 ^ 31))
    if (kind == "f64")
        return word = sprintf("%f", below(8000) / 8 - 500)
    bits = substr(kind, 2) - 1
    word = sprintf("%.0f", below(2 ^ below(bits > 52 ? 53 : bits + 1)))
    return word = (kind ~ /^s/ && word != "0" && below(2) ? "-" : "") word
}

function fire(tid,    class, i, line, text) {
    class = 1 + below(below(2) || class_count < 3 ? class_count : 3)
    # Steps of every size, and often just around the limit of a form of header.
    now[tid] += below(3) ? below(2 ^ below(35)) : 2 ^ limits[1 + below(3)] - 1 + below(3)
    for (i = 1; i <= field_count[class]; i++) {
        text = text (i > 1 ? ", " : "(") "f" i "=" value(type[class, i])
        line = line " " word
    }
    printf "%.0f p:e%d%s\n", now[tid], class, line
    printf "%.0f t%d 1/%d p:e%d%s\n", now[tid], tid, tid, class, text (text ? ")" : "") >expected
}

BEGIN {
    srand(seed)
    type_count = split("u8 u16 u32 u64 s8 s16 s32 s64 pointer f64 text text", types)
    split("16 22 32", limits)
    for (round = 0; round < 400; round++) {
        declare()
        tid = 1 + below(12)
        print "thread 1", tid, "t" tid
        for (burst = below(12); burst > 0; burst--)
            fire(tid)
        if (below(2))
            print "flush"
    }
}
