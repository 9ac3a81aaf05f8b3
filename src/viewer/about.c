#include "viewer/about.h"

#include <inttypes.h>
#include <string.h>

/* Writes the number as a string, since JavaScript would round one above 2^53. */
static void put_exact(struct json *json, const char *key, uint64_t number)
{
    AUTO_FREE char *digits = xasprintf("%" PRIu64, number);

    json_string(json, key, digits);
}

static void put_warnings(struct json *json, const struct selection *selection)
{
    struct selection without_losses = *selection; /* the page has its own notice of losses */
    string_list warnings = {0};
    struct arena arena = {0};
    AUTO_ERROR damage = {0};

    without_losses.lost = 0;
    selection_list_warnings(&without_losses, &warnings, &arena);
    if (!trace_reader_check(selection->reader, &damage))
        VEC_PUSH(&warnings, arena_printf(&arena, "the trace is damaged, so events are missing: %s",
                                         damage.message));
    json_strings(json, "warnings", &warnings);
    VEC_FREE(&warnings);
    arena_free(&arena);
}

static void put_states(struct json *json)
{
    json_open(json, "states", '[');
    for (enum thread_state state = 0; state < STATE_COUNT; state++) {
        json_open(json, NULL, '{');
        json_string(json, "key", state_names[state].key);
        json_string(json, "label", state_names[state].label);
        json_boolean(json, "is_on_cpu", state_is_on_cpu(state));
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* Returns the key of the state whose colour the page gives to such an event, or NULL. */
static const char *cause_of(const struct trace_class *class)
{
    switch (kernel_event_of(class)) {
    case KERNEL_SYSCALL_ENTRY:
    case KERNEL_SYSCALL_EXIT:
        return state_names[STATE_SYSCALL].key;
    case KERNEL_FAULT_ENTRY:
    case KERNEL_FAULT_EXIT:
        return state_names[STATE_FAULT].key;
    case KERNEL_IRQ_ENTRY:
    case KERNEL_IRQ_EXIT:
        return state_names[STATE_IRQ].key;
    case KERNEL_SOFTIRQ_ENTRY:
    case KERNEL_SOFTIRQ_EXIT:
        return state_names[STATE_SOFTIRQ].key;
    case KERNEL_SWITCH_OUT:
    case KERNEL_SWITCH_IN:
    case KERNEL_WAKEUP:
        return state_names[STATE_CPU_WAIT].key;
    default:
        return NULL;
    }
}

static void put_classes(struct json *json, const struct trace_schema *schema)
{
    json_open(json, "classes", '[');
    VEC_EACH (class, &schema->classes) {
        json_open(json, NULL, '{');
        json_string(json, "name", (*class)->name);
        json_string(json, "kind",
                    event_category_names[event_category_of(*class, kernel_event_of(*class))]);
        json_optional(json, "cause", cause_of(*class));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_pairs(struct json *json, const struct probe_table *table)
{
    json_open(json, "pairs", '[');
    VEC_EACH (pair, &table->pairs) {
        json_open(json, NULL, '{');
        json_string(json, "name", (*pair)->name);
        json_string(json, "begin", (*pair)->begin);
        json_strings(json, "ends", &(*pair)->ends);
        json_optional(json, "by", (*pair)->label.begin ?: (*pair)->label.end);
        json_boolean(json, "has_key", (*pair)->key.begin);
        json_boolean(json, "is_in_doubt", (*pair)->doubt);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_processes(struct json *json, const struct summary *summary)
{
    json_open(json, "processes", '[');
    VEC_EACH (shown, &summary->processes) {
        const struct recorded_process *process = (*shown)->process;

        json_open(json, NULL, '{');
        json_number(json, "index", process->index);
        if (process->parent)
            json_number(json, "parent", process->parent->index);
        json_number(json, "depth", (*shown)->depth);
        json_number(json, "pid", process->pid);
        json_string(json, "name", process->name);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_threads(struct json *json, const struct timeline *timeline)
{
    json_open(json, "threads", '[');
    VEC_EACH (figures, &timeline->threads) {
        const struct recorded_thread *thread = (*figures)->thread;

        if (!(*figures)->is_shown)
            continue;
        json_open(json, NULL, '{');
        json_number(json, "index", thread->index);
        json_number(json, "process", thread->process->index);
        json_number(json, "tid", thread->tid);
        json_string(json, "name", thread->name);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_origins(struct json *json, const struct tables *tables)
{
    json_open(json, "origins", '[');
    VEC_EACH (key, &tables->origins.keys) {
        struct event_origin origin;

        memcpy(&origin, *key, sizeof origin);
        json_open(json, NULL, '{');
        if (origin.thread)
            json_number(json, "thread", origin.thread - 1);
        json_number(json, "pid", origin.pid);
        json_number(json, "tid", origin.tid);
        json_string(json, "name", origin.name);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void about_put(struct buf *out, const struct summary *summary, const struct tables *tables,
               const struct overview *overview, const string_list *arguments)
{
    const struct timeline *timeline = &summary->timeline;
    const struct selection *selection = timeline->selection;
    struct json json = {.out = out};
    bool is_cut = tables->cut != NOT_CUT;

    json_open(&json, NULL, '{');
    json_strings(&json, "arguments", arguments);
    json_string(&json, "name", selection->path);
    put_exact(&json, "start", trace_reader_start(selection->reader));
    put_exact(&json, "lost", selection->lost);
    json_number(&json, "from", timeline->window.from);
    json_number(&json, "to", timeline->window.to);
    json_number(&json, "detail_to", is_cut ? tables->cut : timeline->window.to);
    json_boolean(&json, "is_cut", is_cut);
    json_number(&json, "max_events", tables->max_events);
    json_real(&json, "large_probe_share", LARGE_PROBE_SHARE);
    put_warnings(&json, selection);
    overview_put(overview, &json);
    put_states(&json);
    put_classes(&json, selection->schema);
    put_pairs(&json, &timeline->table);
    json_strings(&json, "details", &tables->details.keys);
    put_processes(&json, summary);
    json_number(&json, "thread_count", timeline->tasks->threads.count);
    put_threads(&json, timeline);
    put_origins(&json, tables);
    json_close(&json, '}');
}
