// The JSON in the page. about.c writes About, and TraceReport is that of `sdtkit report`.

interface About {
    /** The options and operand that would write this page again, without --from and --to. */
    arguments: string[];
    name: string;
    /** Decimal digits, since these may exceed what a number holds. */
    start: string;
    lost: string;
    /** The selected time, and the end of the part of it that the page holds in detail. */
    from: number;
    to: number;
    detail_to: number;
    is_cut: boolean;
    max_events: number;
    warnings: string[];
    overview: { end: number; bin_width: number; probe: number[]; kernel: number[]; loss: number[] };
    states: { key: string; label: string; is_on_cpu: boolean }[];
    /** `cause` is the key of the state that such an event enters or leaves. */
    classes: { name: string; kind: 'probe' | 'kernel' | 'loss'; cause?: string }[];
    pairs: { name: string; begin: string; ends: string[] }[];
    labels: string[];
    processes: { index: number; parent?: number; pid: number; name: string }[];
    /** Also those that a filter leaves out. */
    thread_count: number;
    threads: { index: number; process: number; tid: number; name: string }[];
    origins: { thread?: number; pid: number; tid: number; name: string }[];
}

/** Nanoseconds by the key of a state, and `total`, `scheduled` and `kernel`. Null is unknown. */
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
