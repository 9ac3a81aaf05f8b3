# Turns the output of `reader` (babeltrace or dump) into "PID TID TICKS CPU PROCESS EVENT NAME=VALUE...".
# Text keeps letters and digits, and has \xNN for other bytes. Run it with LC_ALL=C.

BEGIN {
    for (i = 1; i < 256; i++)
        hex[sprintf("%c", i)] = sprintf("\\x%02x", i)
    split("a 07 b 08 t 09 n 0a v 0b f 0c r 0d e 1b", pairs)
    for (i = 1; i in pairs; i += 2)
        control[pairs[i]] = "\\x" pairs[i + 1]
    # babeltrace2 prints six digits of a double.
    while ((getline line <metadata) > 0) {
        # With kernel events, dump knows the names of processes better than the packets do.
        if (line ~ /^ *[a-z_]*kernel_groups = /)
            ignores_names = 1
        if (split(line, words, /"/) == 3 && words[1] ~ /^ *name = /)
            event = encode(words[2])
        for (i = split(line, words, /[ ;]+/); i > 1; i--)
            if (words[i - 1] == "f64")
                is_double[event, substr(words[i], 2)] = 1
    }
}

function shown(process) {
    return process == "" || ignores_names ? "-" : process
}

# Each CPU has an idle thread 0, and all hidden threads have one number too.
function thread(tid, cpu) {
    return tid == 0 || tid == 4294967295 ? tid "@" cpu : tid
}

function give_up() {
    print "cannot parse the output of " reader ": " $0
    exit 1
}

# Removes what match() found at the start of `rest`, and returns it.
function take(found,    taken) {
    if (!found)
        give_up()
    taken = substr(rest, 1, RLENGTH)
    rest = substr(rest, RLENGTH + 1)
    return taken
}

function skip(text) {
    if (substr(rest, 1, length(text)) != text)
        return 0
    rest = substr(rest, length(text) + 1)
    return 1
}

function need(text) {
    if (!skip(text))
        give_up()
}

# dump's JSON has the text \xNN for a byte that is not UTF-8, so that text stands for the byte.
function encode(text,    out) {
    while (match(text, /[^A-Za-z0-9_:.\/-]/)) {
        out = out substr(text, 1, RSTART - 1)
        text = substr(text, RSTART)
        if (text ~ /^\\x[0-9a-f][0-9a-f]/) {
            out = out substr(text, 1, 4)
            text = substr(text, 5)
        } else {
            out = out hex[substr(text, 1, 1)]
            text = substr(text, 2)
        }
    }
    return out text
}

function take_quoted(    out, letter) {
    need("\"")
    for (;;) {
        out = out take(match(rest, /^[^"\\]*/))
        if (skip("\""))
            return encode(out)
        letter = substr(take(match(rest, /^../)), 2)
        if (letter == "u")
            out = out "\\x" substr(take(match(rest, /^..../)), 3)
        else
            out = out (letter == "x" ? "\\x" : letter in control ? control[letter] : letter)
    }
}

function number(name, text) {
    sub(/^-nan$/, "nan", text)
    return (event, name) in is_double && text ~ /^-?[0-9]/ ? sprintf("%g", text) : tolower(text)
}

function babeltrace_value(name,    state, text) {
    if (!skip("{ state = ( "))
        return number(name, take(match(rest, /^[^, ]+/)))
    state = take_quoted()
    take(match(rest, /^ : container = [0-9] \), value = \{ /))
    text = skip("{ }") ? "" : take_quoted()
    need(" } }")
    if (state == "cut")
        cut = cut " cut:" name
    return state == "unreadable" ? "null" : text
}

function babeltrace_members(    name, out) {
    need("{")
    while (!skip(" }")) {
        skip(",")
        name = substr(take(match(rest, /^ [A-Za-z0-9_]+/)), 2)
        need(" = ")
        out = out " " name "=" babeltrace_value(name)
    }
    return out
}

function babeltrace_line(    ticks, at, context, process, fields) {
    # Only an event's name can hold a line break.
    while (!(at = index(rest, ": { serial = ")) && (getline line) > 0)
        rest = rest "\n" line
    ticks = substr(rest, 2, 20)
    sub(/^0+/, "", ticks)
    event = encode(substr(rest, 24, at - 24))
    rest = substr(rest, at)
    split(take(match(rest, /^: \{ serial = [0-9]+, pid = [0-9]+, tid = [0-9]+, cpu = -?[0-9]+, procname = /)),
        context, /[ ,=]+/)
    process = take_quoted()
    need(" }, ")
    fields = babeltrace_members()
    if (skip(", ")) {
        split(fields, words, /[ =]/)
        if (words[3] != context[6])
            process = "-"
        context[6] = words[3]
        context[8] = words[5]
        fields = babeltrace_members()
    }
    print context[6], thread(context[8], context[10]), (ticks == "" ? 0 : ticks), context[10],
        shown(process), event fields cut
}

function dump_line(    context, cpu, process, name, fields) {
    split(take(match(rest, /^\{"time":[0-9]+,"pid":[0-9]+,"tid":[0-9]+/)), context, /[:,]/)
    cpu = skip(",\"cpu\":") ? take(match(rest, /^[0-9]+/)) : -1
    need(",\"process\":")
    process = take_quoted()
    if (skip(",\"message\":"))
        take_quoted()
    need(",\"event\":")
    event = take_quoted()
    if (skip(",\"format\":"))
        take_quoted()
    need(",\"args\":{")
    for (; !skip("}"); skip(",")) {
        name = take_quoted()
        need(":")
        fields = fields " " name "=" (rest ~ /^"/ ? take_quoted() : number(name, take(match(rest, /^[^,}]+/))))
    }
    if (skip(",\"cut\":["))
        for (; !skip("]"); skip(","))
            cut = cut " cut:" take_quoted()
    if (skip(",\"meanings\":"))
        take(match(rest, /^[^}]*\}/))
    need("}")
    print context[4], thread(context[6], cpu), context[2], cpu, shown(process), event fields cut
}

{
    rest = $0
    cut = ""
    if (reader == "babeltrace")
        babeltrace_line()
    else
        dump_line()
    if (rest != "")
        give_up()
}
