#include "viewer/page.h"

#include <string.h>

#include "analyse/report/summary-json.h"
#include "templates.h"
#include "viewer/about.h"

static const struct {
    const char *name;
    const char *text;
} modules[] = {
    {"address.js", template_address_js},
    {"analysis-pane.js", template_analysis_pane_js},
    {"analysis.js", template_analysis_js},
    {"blocks.js", template_blocks_js},
    {"describe.js", template_describe_js},
    {"details.js", template_details_js},
    {"dom.js", template_dom_js},
    {"event-spans.js", template_event_spans_js},
    {"figures.js", template_figures_js},
    {"flame-details.js", template_flame_details_js},
    {"flame-tree.js", template_flame_tree_js},
    {"flame.js", template_flame_js},
    {"format.js", template_format_js},
    {"graph.js", template_graph_js},
    {"groups.js", template_groups_js},
    {"header.js", template_header_js},
    {"histogram.js", template_histogram_js},
    {"histograms.js", template_histograms_js},
    {"keys.js", template_keys_js},
    {"label-tables.js", template_label_tables_js},
    {"lanes.js", template_lanes_js},
    {"main.js", template_main_js},
    {"opening.js", template_opening_js},
    {"overview.js", template_overview_js},
    {"paint-graph.js", template_paint_graph_js},
    {"paint-tracks.js", template_paint_tracks_js},
    {"raw.js", template_raw_js},
    {"rows.js", template_rows_js},
    {"search.js", template_search_js},
    {"selection.js", template_selection_js},
    {"span-search.js", template_span_search_js},
    {"state-track.js", template_state_track_js},
    {"stepper.js", template_stepper_js},
    {"store.js", template_store_js},
    {"sums.js", template_sums_js},
    {"surface.js", template_surface_js},
    {"surroundings.js", template_surroundings_js},
    {"tables.js", template_tables_js},
    {"tally-table.js", template_tally_table_js},
    {"tasks.js", template_tasks_js},
    {"theme.js", template_theme_js},
    {"tooltip.js", template_tooltip_js},
    {"trace.js", template_trace_js},
    {"track.js", template_track_js},
    {"virtual-list.js", template_virtual_list_js},
    {"window-offer.js", template_window_offer_js},
};

/* Appends the template up to the placeholder `mark`, and returns the rest of the template. */
static const char *copy_until(struct buf *html, const char *template, const char *mark)
{
    const char *end = strstr(template, mark);

    buf_append(html, template, end - template);
    return end + strlen(mark);
}

/* Writes an import map of data: URLs, so that the modules can import each other in one file. */
static void put_modules(struct buf *html)
{
    buf_puts(html, "{\"imports\": {");
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        buf_printf(html, "%s\n\"viewer/%s\": \"data:text/javascript;base64,", i ? "," : "",
                   modules[i].name);
        buf_put_base64(html, modules[i].text, strlen(modules[i].text));
        buf_putc(html, '"');
    }
    buf_puts(html, "\n}}");
}

static void put_report(struct buf *html, const struct summary *summary)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        exit_without_memory();
    summary_print_json(summary, stream);
    if (ferror(stream) || fclose(stream) != 0)
        exit_without_memory();
    block_put(html, "report", text, size);
}

bool page_make(struct page *page, struct selection *selection, const struct page_options *options,
               struct error *error)
{
    __attribute__((cleanup(summary_free))) struct summary summary = {0};
    __attribute__((cleanup(tables_free))) struct tables tables;
    struct timeline_observer observer =
        tables_start(&tables, selection->schema, options->max_events);
    struct overview overview = {0};
    struct buf *html = &page->html;
    AUTO_BUF about = {0};

    if (!summarise(&summary, selection, options->spans, &observer, error) ||
        !overview_read(&overview, selection->path, error))
        return false;
    about_put(&about, &summary, &tables, &overview, &options->arguments);

    const char *rest = copy_until(html, template_page_html, "@STYLE@");
    buf_puts(html, template_style_css);
    rest = copy_until(html, rest, "@MODULES@");
    put_modules(html);
    rest = copy_until(html, rest, "@DATA@");
    block_put(html, "about", about.data, about.length);
    put_report(html, &summary);
    tables_put(&tables, html);
    buf_puts(html, rest);

    page->event_count = tables.events.row_count;
    page->is_cut = tables.cut != NOT_CUT;
    page->cut = tables.cut;
    return true;
}
