#include "normal/relief/coarsen.h"

#include "base/disjoint_sets.h"

#include <string.h>

enum {
    CELL_WHOLE, /* its connected nodes are all in the grid, and are joined within it */
    CELL_SPLIT,
    CELL_TAKEN /* split, and one part has become its grid node */
};

typedef struct coarsening {
    nmti_task *task;
    nmti_level *fine, *coarse;
    uint32_t width, height; /* of the coarse grid */
    uint8_t *cells;
    nmti_node_list members; /* of nmti_stray: the connected nodes of the split cells */
    nmti_cell *extra_cells;
    size_t extra_count, extra_capacity;
} coarsening;

/* The coarse cell that a fine node lies in. */
static nmti_cell cell_above(const nmti_level *fine, uint32_t node)
{
    size_t x = node % fine->pitch, y = node / fine->pitch;
    nmti_cell own = y < fine->height ? (nmti_cell){(uint16_t)x, (uint16_t)y}
                                     : fine->extra_cells[(y - fine->height) * fine->span + x];
    return (nmti_cell){own.x / 2, own.y / 2};
}

static uint8_t *state_of(const coarsening *c, nmti_cell cell)
{
    return c->cells + (size_t)cell.y * c->width + cell.x;
}

static uint32_t grid_node(const coarsening *c, nmti_cell cell)
{
    return (uint32_t)(cell.y * nmti_plane_pitch(c->width) + cell.x);
}

/* Four nodes in a ring have as many parts as nodes less edges, unless the ring is closed. */
static void find_split_cells(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const coarsening *c = self;
    const nmti_level *fine = c->fine;
    size_t width = c->width, pitch = fine->pitch;
    for (size_t y = begin; y < end; y++) {
        /* Below an odd grid come the extra nodes, so the zeros above the plane stand in. */
        ptrdiff_t top = (ptrdiff_t)(2 * y * pitch);
        ptrdiff_t bottom = 2 * y + 1 < fine->height ? top + (ptrdiff_t)pitch : -(ptrdiff_t)pitch;
        const uint8_t *upper = fine->connected + top, *lower = fine->connected + bottom;
        const uint16_t *over = fine->right + top, *under = fine->right + bottom;
        const uint16_t *down = fine->down + top;
        uint8_t *restrict cells = c->cells + y * width;
        for (size_t x = 0; x < width; x++) {
            int nodes = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1];
            int edges = !!over[2 * x] + !!under[2 * x] + !!down[2 * x] + !!down[2 * x + 1];
            cells[x] = nodes - edges > 1 ? CELL_SPLIT : CELL_WHOLE;
        }
    }
}

static bool add_member(coarsening *c, size_t node)
{
    nmti_node_list *list = &c->members;
    if (!c->fine->connected[node])
        return true;
    list->items =
        nmti_reserve(c->task, list->items, &list->capacity, list->count + 1, sizeof(nmti_stray));
    if (list->items)
        ((nmti_stray *)list->items)[list->count++] = (nmti_stray){.node = (uint32_t)node};
    return list->items;
}

static bool list_members(coarsening *c)
{
    const nmti_level *fine = c->fine;
    size_t first_extra = fine->height * fine->pitch, end = fine->rows * fine->pitch;
    for (size_t node = first_extra; node < end; node++)
        if (fine->connected[node])
            *state_of(c, cell_above(fine, (uint32_t)node)) = CELL_SPLIT;
    for (size_t y = 0; y < fine->height; y++) {
        const uint8_t *row = c->cells + y / 2 * c->width, *last = row + c->width;
        for (const uint8_t *at = row; (at = memchr(at, CELL_SPLIT, (size_t)(last - at))); at++) {
            size_t node = y * fine->pitch + 2 * (size_t)(at - row);
            if (!add_member(c, node) || !add_member(c, node + 1))
                return false;
        }
    }
    for (size_t node = first_extra; node < end; node++)
        if (!add_member(c, node))
            return false;
    return nmti_list_index(c->task, fine, &c->members, sizeof(nmti_stray));
}

static void join_within_cell(const coarsening *c, uint32_t *parts, uint32_t node, uint32_t other)
{
    if (grid_node(c, cell_above(c->fine, node)) != grid_node(c, cell_above(c->fine, other)))
        return;
    const nmti_stray *members = c->members.items;
    const nmti_stray *a = nmti_list_find(c->fine, &c->members, sizeof *a, node);
    const nmti_stray *b = nmti_list_find(c->fine, &c->members, sizeof *b, other);
    if (a && b)
        nmti_sets_join(parts, (uint32_t)(a - members), (uint32_t)(b - members));
}

static uint32_t *find_parts(const coarsening *c)
{
    const nmti_level *fine = c->fine;
    const nmti_stray *members = c->members.items;
    const nmti_link *links = fine->links.items;
    uint32_t *parts = nmti_sets_make(c->task, c->members.count);
    for (size_t i = 0; parts && i < c->members.count; i++) {
        uint32_t node = members[i].node;
        if (fine->right[node])
            join_within_cell(c, parts, node, node + 1);
        if (fine->down[node])
            join_within_cell(c, parts, node, node + (uint32_t)fine->pitch);
    }
    for (size_t i = 0; parts && i < fine->links.count; i++)
        if (links[i].node < links[i].other)
            join_within_cell(c, parts, links[i].node, links[i].other);
    return parts;
}

static bool make_parent(coarsening *c, nmti_cell cell, uint32_t *parent)
{
    if (*state_of(c, cell) == CELL_SPLIT) {
        *state_of(c, cell) = CELL_TAKEN;
        *parent = grid_node(c, cell);
        return true;
    }
    size_t pitch = nmti_plane_pitch(c->width), span = nmti_level_span(c->width);
    *parent = (uint32_t)((c->height + c->extra_count / span) * pitch + c->extra_count % span);
    c->extra_cells =
        nmti_reserve(c->task, c->extra_cells, &c->extra_capacity, c->extra_count + 1, sizeof cell);
    if (c->extra_cells)
        c->extra_cells[c->extra_count++] = cell;
    return c->extra_cells;
}

/* The members that do not get their cell's grid node become the fine level's strays. */
static bool choose_parents(coarsening *c)
{
    nmti_level *fine = c->fine;
    nmti_stray *members = c->members.items;
    uint32_t *parts = find_parts(c);
    if (!parts)
        return false;
    for (uint32_t i = 0; i < c->members.count; i++) {
        uint32_t first = nmti_set_of(parts, i);
        members[i].parent = members[first].parent;
        if (first == i && !make_parent(c, cell_above(fine, members[i].node), &members[i].parent))
            return false;
    }
    fine->strays = (nmti_node_list){.items = members};
    for (size_t i = 0; i < c->members.count; i++)
        if (nmti_is_extra(fine, members[i].node) ||
            members[i].parent != grid_node(c, cell_above(fine, members[i].node)))
            members[fine->strays.count++] = members[i];
    nmti_free(c->task, parts);
    nmti_free(c->task, c->members.starts);
    return nmti_list_index(c->task, fine, &fine->strays, sizeof *members);
}

static const nmti_stray *stray_at(const nmti_level *fine, uint32_t node)
{
    return nmti_list_find(fine, &fine->strays, sizeof(nmti_stray), node);
}

static uint32_t parent_of(const coarsening *c, uint32_t node)
{
    const nmti_stray *stray = stray_at(c->fine, node);
    return stray ? stray->parent : grid_node(c, cell_above(c->fine, node));
}

/* Each coarse edge first gets the whole sum of the two that cross its cell's border. */
static void sum_edges(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const coarsening *c = self;
    const nmti_level *fine = c->fine, *coarse = c->coarse;
    size_t width = c->width;
    for (size_t y = begin; y < end; y++) {
        const uint16_t *over = fine->right + 2 * y * fine->pitch, *under = over + fine->pitch;
        const uint16_t *below = fine->down + (2 * y + 1) * fine->pitch;
        uint16_t *restrict right = coarse->right + y * coarse->pitch;
        uint16_t *restrict down = coarse->down + y * coarse->pitch;
        for (size_t x = 0; x < width; x++) {
            right[x] = (uint16_t)(over[2 * x + 1] + under[2 * x + 1]);
            down[x] = (uint16_t)(below[2 * x] + below[2 * x + 1]);
        }
    }
}

/* Rounding up keeps weak edges, and makes a correction too small rather than too large. */
static void halve_edges(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const nmti_level *coarse = self;
    uint16_t *restrict right = coarse->right, *restrict down = coarse->down;
    for (size_t i = begin * coarse->pitch, last = end * coarse->pitch; i < last; i++) {
        right[i] = (uint16_t)((right[i] + 1) / 2);
        down[i] = (uint16_t)((down[i] + 1) / 2);
    }
}

/* A stray's edges to other cells leave the grid's sums, and become links. */
static bool link_stray(const coarsening *c, nmti_stray stray)
{
    const nmti_level *fine = c->fine;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t step = axis ? (uint32_t)fine->pitch : 1;
        bool leads_out = (axis ? stray.node / fine->pitch : stray.node % fine->pitch) % 2;
        if (!leads_out && stray.node < step)
            continue;
        uint32_t other = leads_out ? stray.node + step : stray.node - step;
        uint32_t first = NMTI_MIN(stray.node, other);
        uint16_t weight = (axis ? fine->down : fine->right)[first];
        /* Of two strays, the first does it. */
        if (weight == 0 || (!leads_out && stray_at(fine, other)))
            continue;
        (axis ? c->coarse->down : c->coarse->right)[grid_node(c, cell_above(fine, first))] -=
            weight;
        uint32_t parent = parent_of(c, other);
        if (!nmti_level_link(c->task, c->coarse, stray.parent, parent, weight / 2.0f) ||
            !nmti_level_link(c->task, c->coarse, parent, stray.parent, weight / 2.0f))
            return false;
    }
    return true;
}

static bool make_edges(coarsening *c)
{
    const nmti_level *fine = c->fine;
    const nmti_stray *strays = fine->strays.items;
    const nmti_link *links = fine->links.items;
    if (!nmti_level_for(c->task, fine, c->height, NMTI_LEVEL_BAND, sum_edges, c))
        return false;
    for (size_t i = 0; i < fine->strays.count && !nmti_is_extra(fine, strays[i].node); i++)
        if (!link_stray(c, strays[i]))
            return false;
    for (size_t i = 0; i < fine->links.count; i++) {
        uint32_t node = parent_of(c, links[i].node), other = parent_of(c, links[i].other);
        if (node != other && !nmti_level_link(c->task, c->coarse, node, other, links[i].weight / 2))
            return false;
    }
    return nmti_level_for(c->task, c->coarse, c->height, NMTI_LEVEL_BAND, halve_edges, c->coarse) &&
           nmti_level_finish(c->task, c->coarse);
}

bool nmti_level_coarsen(nmti_task *task, nmti_level *fine, nmti_level *coarse)
{
    coarsening c = {task, fine, coarse, .width = (fine->width + 1) / 2,
                    .height = (fine->height + 1) / 2};
    bool ok = (c.cells = nmti_alloc(task, c.width, c.height)) &&
              nmti_level_for(task, fine, c.height, NMTI_LEVEL_BAND, find_split_cells, &c) &&
              list_members(&c) && choose_parents(&c) &&
              nmti_level_alloc(task, coarse, c.width, c.height, c.extra_count) && make_edges(&c);
    coarse->extra_cells = c.extra_cells;
    nmti_free(task, c.cells);
    return ok;
}
