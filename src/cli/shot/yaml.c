#include "cli/shot/yaml.h"

#include "base/utf8.h"
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { NODE_WEIGHT = 16, MOST_WEIGHT = 2 * CLI_YAML_MOST_BYTES };

typedef struct anchor {
    const char *name;
    const cli_node *node;
} anchor;

typedef struct reader {
    ensue_context *context;
    ens_arena *arena;
    const char *name;
    const ens_bytes *source;
    yaml_parser_t parser;
    yaml_event_t event;
    ENS_LIST(anchor) anchors;
} reader;

static ensue_status fail_at(const reader *r, size_t line, const char *what) {
    return ens_fail(r->context, ENSUE_BAD_INPUT, "%s:%zu: %s", r->name, line, what);
}

static ensue_status fail_syntax(const reader *r) {
    const yaml_parser_t *parser = &r->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return ENSUE_NO_MEMORY;
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset && i < r->source->count; i++)
            line += r->source->at[i] == '\n';
        return ens_fail(r->context, ENSUE_BAD_INPUT, "%s:%zu: %s; save it as plain text in UTF-8",
                        r->name, line, parser->problem);
    }
    ENS_SCRATCH(scratch);
    const char *within = parser->context && parser->context_mark.line != parser->problem_mark.line
                             ? ens_format(&scratch, " (%s from line %zu)", parser->context,
                                          parser->context_mark.line + 1)
                             : NULL;
    return ens_fail(r->context, ENSUE_BAD_INPUT,
                    "%s:%zu: this is not valid YAML: %s%s; check the indentation and brackets, and "
                    "put 'single quotes' round text that has any of * : # \\",
                    r->name, parser->problem_mark.line + 1, parser->problem, within ? within : "");
}

static ensue_status next_event(reader *r) {
    yaml_event_delete(&r->event);
    return yaml_parser_parse(&r->parser, &r->event) ? ENSUE_OK : fail_syntax(r);
}

static size_t event_line(const reader *r) { return r->event.start_mark.line + 1; }

static ensue_status read_alias(const reader *r, const cli_node **node) {
    const char *name = (const char *)r->event.data.alias.anchor;
    for (size_t i = r->anchors.count; i-- > 0;)
        if (strcmp(r->anchors.at[i].name, name) == 0) {
            *node = r->anchors.at[i].node;
            return ENSUE_OK;
        }
    return ens_fail(r->context, ENSUE_BAD_INPUT,
                    "%s:%zu: *%s repeats an anchor, and there is no &%s before it; if it is a "
                    "glob, put it in quotes",
                    r->name, event_line(r), name, name);
}

static ensue_status read_scalar(const reader *r, cli_node *node) {
    static const char *const NOTHING[] = {"", "~", "null", "Null", "NULL"};
    const size_t length = r->event.data.scalar.length;
    node->text = ens_text_copy(r->arena, (const char *)r->event.data.scalar.value, length);
    if (!node->text)
        return ENSUE_NO_MEMORY;
    if (strlen(node->text) != length)
        return fail_at(r, node->line, "this text holds a zero byte; remove it");
    node->kind = CLI_TEXT;
    node->weight += length;
    for (size_t i = 0; i < ENS_COUNT(NOTHING); i++)
        if (r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
            strcmp(node->text, NOTHING[i]) == 0)
            node->kind = CLI_NOTHING;
    return ENSUE_OK;
}

static int by_text_and_line(const void *a, const void *b) {
    const cli_node *first = *(const cli_node *const *)a, *second = *(const cli_node *const *)b;
    const int order = strcmp(first->text, second->text);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static ensue_status check_keys(const reader *r, const cli_node *mapping) {
    ENS_SCRATCH(scratch);
    const size_t count = mapping->items.count / 2;
    const cli_node **keys = ENS_NEW(&scratch, const cli_node *, count);
    if (!keys)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        keys[i] = mapping->items.at[2 * i];
        if (keys[i]->kind != CLI_TEXT)
            return fail_at(r, keys[i]->line, "a key must be a word; check the brackets and colons");
        if (strcmp(keys[i]->text, "<<") == 0)
            return fail_at(r, keys[i]->line,
                           "merging with << is not supported; write the keys out");
    }
    qsort(keys, count, sizeof *keys, by_text_and_line);
    for (size_t i = 1; i < count; i++)
        if (strcmp(keys[i - 1]->text, keys[i]->text) == 0)
            return ens_fail(r->context, ENSUE_BAD_INPUT,
                            "%s:%zu: \"%s\" is also given on line %zu; remove one", r->name,
                            keys[i]->line, keys[i]->text, keys[i - 1]->line);
    return ENSUE_OK;
}

static ensue_status fail_too_deep(const reader *r, size_t line) {
    return ens_fail(r->context, ENSUE_BAD_INPUT,
                    "%s:%zu: this is nested more than %d deep; check the brackets", r->name, line,
                    CLI_YAML_MOST_DEPTH);
}

static ensue_status read_node(reader *r, int depth, const cli_node **node);

static ensue_status read_items(reader *r, int depth, cli_node *node) {
    node->kind = r->event.type == YAML_MAPPING_START_EVENT ? CLI_MAPPING : CLI_LIST;
    if (depth >= CLI_YAML_MOST_DEPTH)
        return fail_too_deep(r, node->line);
    for (;;) {
        ENS_TRY(next_event(r));
        if (r->event.type == YAML_MAPPING_END_EVENT || r->event.type == YAML_SEQUENCE_END_EVENT)
            return node->kind == CLI_MAPPING ? check_keys(r, node) : ENSUE_OK;
        const cli_node *item;
        ENS_TRY(read_node(r, depth + 1, &item));
        ENS_TRY(ENS_PUSH(r->arena, node->items, item));
        node->weight += item->weight;
        node->height = item->height < node->height ? node->height : item->height + 1;
        if (node->height > CLI_YAML_MOST_DEPTH)
            return fail_too_deep(r, event_line(r));
        if (node->weight > MOST_WEIGHT)
            return fail_at(r, event_line(r),
                           "with its aliases written out, this has too many values; shorten it");
    }
}

// Reads the node that the current event starts.
static ensue_status read_node(reader *r, int depth, const cli_node **node) {
    const yaml_event_t *event = &r->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(r, node);
    // Scalars, sequences and mappings all start with an anchor and a tag.
    const char *label = (const char *)event->data.scalar.anchor;
    if (event->data.scalar.tag)
        return fail_at(r, event_line(r), "tags are not supported; quote text that starts with !");
    if (label && r->anchors.count >= CLI_YAML_MOST_ANCHORS)
        return fail_at(r, event_line(r), "there are too many anchors; write some values out");
    const char *own_label = label ? ens_text_copy(r->arena, label, strlen(label)) : NULL;
    cli_node *made = ENS_NEW(r->arena, cli_node, 1);
    ENS_TRY(ens_arena_status(r->arena));
    *made = (cli_node){.line = event_line(r), .weight = NODE_WEIGHT};
    ENS_TRY(event->type == YAML_SCALAR_EVENT ? read_scalar(r, made) : read_items(r, depth, made));
    *node = made;
    return own_label ? ENS_PUSH(r->arena, r->anchors, (anchor){own_label, made}) : ENSUE_OK;
}

static ensue_status read_stream(reader *r, const cli_node **root) {
    static const cli_node EMPTY = {CLI_NOTHING, 1};
    *root = &EMPTY;
    ENS_TRY(next_event(r));
    while (r->event.type != YAML_STREAM_END_EVENT) {
        const bool starts_document = r->event.type == YAML_DOCUMENT_START_EVENT;
        ENS_TRY(next_event(r));
        if (!starts_document)
            continue;
        const cli_node *document;
        ENS_TRY(read_node(r, 0, &document));
        if (document->kind != CLI_NOTHING && *root != &EMPTY)
            return fail_at(r, document->line, "a second document starts here; keep one to a file");
        *root = document->kind == CLI_NOTHING ? *root : document;
    }
    return ENSUE_OK;
}

static ensue_status parse(reader r, const ens_bytes *source, const cli_node **root) {
    r.source = source;
    if (!yaml_parser_initialize(&r.parser))
        return ENSUE_NO_MEMORY;
    yaml_parser_set_input_string(&r.parser, source->count ? source->at : (const uint8_t *)"",
                                 source->count);
    const ensue_status status = read_stream(&r, root);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return status;
}

// YAML allows only spaces where they set the nesting: at the start of a line, or after its dashes.
// Text copied from a web page has no-break spaces there, and after its colons.
static ensue_status use_spaces(ens_arena *arena, const char *text, size_t tab_width,
                               ens_bytes *out) {
    size_t column = 0;
    char before = '\n';
    for (bool is_margin = true; *text; text++) {
        char letter = *text;
        size_t count = 1;
        if (is_margin && letter == '\t') {
            letter = ' ';
            count = before == '-' ? 1 : tab_width - column % tab_width;
        } else if ((is_margin || before == ':') && strncmp(text, "\xC2\xA0", 2) == 0) {
            letter = ' ';
            text++;
        }
        for (size_t i = 0; i < count; i++)
            ENS_TRY(ENS_PUSH(arena, *out, (uint8_t)letter));
        const bool ends_line = letter == '\n' || letter == '\r';
        column = ends_line ? 0 : column + count;
        is_margin = ends_line || (is_margin && (letter == ' ' || letter == '-'));
        before = letter;
    }
    return ENSUE_OK;
}

size_t cli_yaml_difference(const cli_node *a, const cli_node *b) {
    if (a->kind != b->kind || (a->kind == CLI_TEXT && strcmp(a->text, b->text) != 0))
        return a->line > b->line ? a->line : b->line;
    size_t line = 0;
    for (size_t i = 0; !line && i < a->items.count && i < b->items.count; i++)
        line = cli_yaml_difference(a->items.at[i], b->items.at[i]);
    const cli_node *longer = a->items.count > b->items.count ? a : b, *other = longer == a ? b : a;
    return line || a->items.count == b->items.count ? line
                                                    : longer->items.at[other->items.count]->line;
}

ensue_status cli_yaml_parse(ensue_context *context, ens_arena *arena, const char *name,
                            const uint8_t *bytes, size_t size, size_t tab_width,
                            const cli_node **root) {
    ENS_SCRATCH(scratch);
    const reader r = {context, arena, name};
    if (size > CLI_YAML_MOST_BYTES)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is over 1 MB, too large for a shot file; check the path", name);
    if (size && memchr(bytes, 0, size)) // libyaml reads UTF-16, and refuses whatever else this is
        return parse(r, &(ens_bytes){(uint8_t *)bytes, size}, root);
    const size_t mark = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const char *text = ens_text_copy(&scratch, size ? (const char *)bytes + mark : "", size - mark);
    text = text ? ens_as_utf8(&scratch, text) : NULL;
    ens_bytes expanded = {0};
    ENS_TRY(text ? use_spaces(&scratch, text, tab_width, &expanded) : ENSUE_NO_MEMORY);
    return parse(r, &expanded, root);
}
