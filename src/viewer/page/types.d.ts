// The types of the JSON in the page. about.c writes About; TraceReport is from `sdtkit report`.

interface About {
    /** The options and operand that would write this page again, without --from and --to. */
    arguments: string[];
    name: string;
    /** These two are decimal strings, since a JavaScript number would round them. */
    start: string;
    lost: string;
    /** The selected window. If the page is cut, its events end earlier, at `detail_to`. */
    from: number;
    to: number;
    detail_to: number;
    is_cut: boolean;
    max_events: number;
    /** From this share of a span's time, the page says what recording its probes may have taken. */
    large_probe_share: number;
    warnings: string[];
    overview: { end: number; bin_width: number; probe: number[]; kernel: number[]; loss: number[] };
    states: { key: string; label: string; is_on_cpu: boolean }[];
    /** `cause` is the key of the state that such an event enters or leaves. */
    classes: { name: string; kind: 'probe' | 'kernel' | 'loss'; cause?: string }[];
    /** `by` is the argument that labels the pair's spans. */
    pairs: {
        name: string;
        begin: string;
        ends: string[];
        by?: string;
        has_key: boolean;
        is_in_doubt: boolean;
    }[];
    /** The names of system calls and interrupts. */
    details: string[];
    /** In the order of the tree, with each process before its children. */
    processes: { index: number; parent?: number; depth: number; pid: number; name: string }[];
    /** Counts every thread in the trace, including those that a filter leaves out. */
    thread_count: number;
    threads: { index: number; process: number; tid: number; name: string }[];
    origins: { thread?: number; pid: number; tid: number; name: string }[];
}

/** Nanoseconds for each state's key, and for `total`, `scheduled` and `kernel`. Null if unknown. */
type Split = Record<string, number | null>;

interface CallFigures {
    name: string;
    count: number;
    errors: number;
    total: number;
    scheduled: number | null;
}

interface KernelFigures {
    time?: Split;
    syscalls?: CallFigures[] | null;
}

/** The spans of one pair with one label. The label is null for the group of all others. */
interface LabelFigures {
    label: string | null;
    count: number;
    total: number;
    self: number;
    p50: number;
    p99: number;
    max: number;
    max_start?: number;
    uncounted: number;
}

interface SpanFigures extends KernelFigures {
    name: string;
    count: number;
    total: number;
    self: number;
    p50?: number;
    p99?: number;
    max?: number;
    unended: number;
    unbegun: number;
    probe_share?: number | null;
    groups?: LabelFigures[];
    histogram: { from: number; count: number }[];
}

interface TaskFigures extends KernelFigures {
    index: number;
    start?: number;
    end?: number;
    faults?: number | null;
    major_faults?: number | null;
    waits?: number | null;
    preemptions?: number | null;
}

interface ThreadFigures extends TaskFigures {
    count: number;
    spans: SpanFigures[];
}

interface ProcessFigures extends TaskFigures {
    command?: string;
    status?: number | null;
}

interface TraceReport {
    command?: string;
    hostname?: string;
    duration: number;
    /** The stretches for which the flight recorder kept no events. */
    gaps?: { start: number; duration: number }[];
    count: number;
    events: { name: string; count: number; rate: number }[];
    spans: SpanFigures[];
    threads: ThreadFigures[];
    processes?: ProcessFigures[];
    kernel?: KernelFigures & {
        groups: string[];
        scope: string;
        release?: string;
        missing?: string;
        cpus: number | null;
        idle: number | null;
        notes: string[];
    };
}
