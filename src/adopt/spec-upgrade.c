#include "adopt/spec-upgrade.h"

#include <string.h>

#include "adopt/spec-blocks.h"
#include "provider/cksum.h"

/* These lines differ between projects. configure.ac has the same facts. */
#define OLD_SETTING "^%global\\s+sdt_(providers|gen_flags)\\s"

/* A block that 0.1.0 wrote. Its checksum tells whether someone has edited it since. */
struct old_block {
    const char *first_line; /* a pattern */
    size_t line_count;
    uint32_t checksum;
    const char *replacement;
};

static uint32_t checksum_of_lines(const struct document *spec, size_t index, size_t count)
{
    AUTO_BUF text = {0};
    size_t size;

    for (size_t i = index; i < index + count; i++)
        buf_printf(&text, "%s\n", document_line(spec, i));
    return cksum_without_returns(text.data, text.length, &size);
}

static bool replace_block(struct project *project, struct document *spec,
                          const struct old_block *block, struct error *error)
{
    size_t index = document_find(spec, block->first_line);

    if (index == spec->lines.count)
        return true;
    if (checksum_of_lines(spec, index, block->line_count) != block->checksum) {
        error_at(error, spec->path, spec->lines.items[index].number, 1,
                 "this block from sdtkit 0.1.0 has been edited, so it cannot be upgraded");
        return project_leave_to_user(project, spec->path,
                                     "replace that block, and its comment, with these lines",
                                     block->replacement);
    }
    for (size_t i = 0; i < block->line_count; i++)
        document_remove(spec, index);
    document_insert(spec, index, block->replacement);
    return true;
}

bool spec_upgrade(struct project *project, struct document *spec, struct error *error)
{
    if (!document_has(spec, "^# sdt (switch:|build requirements$|check:|files$)"))
        return true;

    struct spec_blocks blocks = spec_blocks_for(project);
    const struct old_block old_blocks[] = {
        {"^# sdt switch:", 11, 2058733609, blocks.sdt_switch},
        {"^# sdt build requirements$", 9, 1484477191, blocks.requirements},
        {"^# sdt check:", 38, 1359658603, blocks.check},
        {"^# sdt files$", 6, 539955415, blocks.files},
    };

    while (document_has(spec, OLD_SETTING))
        document_remove(spec, document_find(spec, OLD_SETTING));
    for (size_t i = 0; i < COUNT_OF(old_blocks); i++)
        if (!replace_block(project, spec, &old_blocks[i], error))
            return false;

    /* The old switch defined these two macros, which other lines may use. */
    VEC_EACH (line, &spec->lines) {
        line->text = text_replace(spec->arena, line->text, "%{sdt_flags}", blocks.configure_flags);
        line->text =
            text_replace(spec->arena, line->text, "%{tapsetdir}", "%{_datadir}/systemtap/tapset");
    }
    document_describe(spec, "replaces the blocks from sdtkit 0.1.0");
    return true;
}
