#include "verify/tapset-conditions.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>

#include "base/text.h"

static const char newest_version[] = "99.0";

/* LEFT RELATION RIGHT, with the values of both sides as text. */
struct comparison {
    const struct script_token *left, *relation, *right;
    const char *left_text, *right_text;
    struct script_error *error;
    bool is_true;
};

static bool expect_right(const struct comparison *comparison, enum script_token_kind kind)
{
    return comparison->right->kind == kind ||
           script_expected(comparison->error, comparison->right,
                           kind == SCRIPT_STRING ? "a string" : "a number");
}

/* `order` is less than, equal to or greater than 0, as from strcmp(). */
static bool decide_by_order(struct comparison *comparison, int order)
{
    const char *true_relations = "== <= >=";

    if (!script_token_is_any(comparison->relation, "== != < <= > >="))
        return script_expected(comparison->error, comparison->relation, "a comparison operator");
    if (order != 0)
        true_relations = order < 0 ? "!= < <=" : "!= > >=";
    comparison->is_true = script_token_is_any(comparison->relation, true_relations);
    return true;
}

static bool decide_by_equality(struct comparison *comparison, bool is_equal)
{
    if (!script_token_is_any(comparison->relation, "== !="))
        return script_expected(comparison->error, comparison->relation, "'==' or '!='");
    return decide_by_order(comparison, !is_equal);
}

static bool match_pattern(struct comparison *comparison, const char *value)
{
    return expect_right(comparison, SCRIPT_STRING) &&
           decide_by_equality(comparison, !fnmatch(comparison->right_text, value, FNM_NOESCAPE));
}

static bool compare_version(struct comparison *comparison)
{
    if (strpbrk(comparison->right_text, "*?["))
        return match_pattern(comparison, newest_version);
    return expect_right(comparison, SCRIPT_STRING) &&
           decide_by_order(comparison, strverscmp(newest_version, comparison->right_text));
}

static bool read_decimal(const struct comparison *comparison, const struct script_token *token,
                         long long *value)
{
    AUTO_FREE char *text = xstrndup(token->text, token->length);
    char *end;

    errno = 0;
    *value = strtoll(text, &end, 10);
    if (token->kind != SCRIPT_NUMBER || *end || errno)
        return script_expected(comparison->error, token, "a decimal number");
    return true;
}

static bool compare_number(struct comparison *comparison, long long left)
{
    long long right;

    return read_decimal(comparison, comparison->right, &right) &&
           decide_by_order(comparison, (left > right) - (left < right));
}

static bool compare_option(struct comparison *comparison)
{
    if (comparison->right->kind == SCRIPT_NUMBER)
        return compare_number(comparison, LLONG_MAX);
    if (comparison->right->kind == SCRIPT_NAME &&
        text_starts_with(comparison->right_text, "CONFIG_"))
        return decide_by_order(comparison, 0);
    return match_pattern(comparison, "y");
}

static bool compare_guru_mode(struct comparison *comparison)
{
    if (!script_token_is_any(comparison->right, "0 1"))
        return script_expected(comparison->error, comparison->right, "0 or 1");
    return decide_by_equality(comparison, script_token_is(comparison->right, "0"));
}

static bool compare(struct comparison *comparison, const char *arch)
{
    const struct script_token *left = comparison->left;
    long long number;

    if (script_token_is_any(left, "kernel_v kernel_vr systemtap_v"))
        return compare_version(comparison);
    if (script_token_is(left, "arch"))
        return match_pattern(comparison, arch);
    if (script_token_is(left, "runtime"))
        return match_pattern(comparison, "kernel");
    if (script_token_is(left, "guru_mode"))
        return compare_guru_mode(comparison);
    if (script_token_is(left, "systemtap_privilege"))
        return expect_right(comparison, SCRIPT_STRING) &&
               decide_by_equality(comparison, !strcmp(comparison->right_text, "stapdev"));
    if (left->kind == SCRIPT_NAME && text_starts_with(comparison->left_text, "CONFIG_"))
        return compare_option(comparison);
    if (left->kind == SCRIPT_STRING)
        return expect_right(comparison, SCRIPT_STRING) &&
               decide_by_order(comparison, strcmp(comparison->left_text, comparison->right_text));
    if (left->kind == SCRIPT_NUMBER)
        return read_decimal(comparison, left, &number) && compare_number(comparison, number);
    return script_expected(comparison->error, left,
                           "arch, kernel_v, kernel_vr, systemtap_v, systemtap_privilege, "
                           "guru_mode, runtime, CONFIG_..., a string or a number");
}

/* Comparisons joined by && and ||. The condition's last token is the one that ended it. */
static bool evaluate(const struct conditions *conditions, bool *result)
{
    const struct script_token *next = conditions->condition.items;
    const struct script_token *last = next + conditions->condition.count - 1;
    bool all = true;

    for (*result = false;; next += 4) {
        if (last - next < 3)
            return script_expected(conditions->error, last, "a whole comparison");

        AUTO_FREE char *left = xstrndup(next[0].text, next[0].length);
        AUTO_FREE char *right = xstrndup(next[2].text, next[2].length);
        struct comparison comparison = {next, next + 1, next + 2,
                                        left, right,    .error = conditions->error};

        if (!compare(&comparison, conditions->arch))
            return false;
        all &= comparison.is_true;
        if (script_token_is(next + 3, "&&"))
            continue;
        *result |= all;
        all = true;
        if (!script_token_is(next + 3, "||"))
            return script_token_is(next + 3, "%?") ||
                   script_expected(conditions->error, next + 3, "'&&', '||' or '%?'");
    }
}

/*
 * A condition with a macro that we lack, or with a script's argument, cannot be evaluated. It is
 * taken as false, and that token is passed on so that the parser reports it.
 */
static bool end_condition(struct conditions *conditions, struct conditional *conditional)
{
    const script_tokens *condition = &conditions->condition;
    bool is_closed = script_token_is(&condition->items[condition->count - 1], "%?");

    conditional->part = IN_THEN;
    VEC_EACH (token, condition) {
        if (is_closed && (token->kind == SCRIPT_AT_WORD || token->kind == SCRIPT_ARGUMENT)) {
            VEC_PUSH(conditions->out, *token);
            return true;
        }
    }
    return evaluate(conditions, &conditional->is_true);
}

static struct conditional *innermost(const struct conditions *conditions)
{
    return conditions->open.count ? &conditions->open.items[conditions->open.count - 1] : NULL;
}

bool conditions_are_skipping(const struct conditions *conditions)
{
    const struct conditional *conditional = innermost(conditions);

    if (!conditional || conditional->part == IN_CONDITION)
        return false;
    return conditional->is_true != (conditional->part == IN_THEN);
}

static bool is_marker(const struct script_token *token)
{
    return token->kind == SCRIPT_OPERATOR && script_token_is_any(token, "%( %? %: %)");
}

static bool feed_marker(struct conditions *conditions, const struct script_token *token)
{
    struct conditional *conditional = innermost(conditions);

    if (script_token_is(token, "%(")) {
        VEC_PUSH(&conditions->open, (struct conditional){*token, IN_CONDITION, false});
        conditions->condition.count = 0;
    } else if (!conditional || script_token_is(token, "%?")) {
        return script_fail(conditions->error, token, "this '%.*s' has no '%%(' before it",
                           SCRIPT_SHOWN(token));
    } else if (script_token_is(token, "%)")) {
        conditions->open.count--;
    } else if (conditional->part == IN_ELSE) {
        return script_fail(conditions->error, token, "this conditional already has a '%%:'");
    } else {
        conditional->part = IN_ELSE;
    }
    return true;
}

bool conditions_feed(struct conditions *conditions, const struct script_token *token)
{
    struct conditional *conditional = innermost(conditions);
    bool is_skipping = conditions_are_skipping(conditions);

    if (token->kind == SCRIPT_END)
        return !conditional ||
               script_fail(conditions->error, &conditional->start, "this has no matching '%%)'");
    if (conditional && conditional->part == IN_CONDITION) {
        VEC_PUSH(&conditions->condition, *token);
        return !is_marker(token) || end_condition(conditions, conditional);
    }
    if (is_skipping && script_token_is(token, "%("))
        conditions->skipped_depth++;
    else if (conditions->skipped_depth > 0)
        conditions->skipped_depth -= script_token_is(token, "%)");
    else if (is_marker(token))
        return feed_marker(conditions, token);
    else if (!is_skipping)
        VEC_PUSH(conditions->out, *token);
    return true;
}

void conditions_free(struct conditions *conditions)
{
    VEC_FREE(&conditions->open);
    VEC_FREE(&conditions->condition);
}
