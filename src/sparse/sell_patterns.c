/* Finds the slices of a SELL matrix whose indices are alike, and stores those once. */
#include <stdlib.h>

#include "sell.h"
#include "sizes.h"

static int64_t slice_entries(const mw_sell *m, int64_t slice)
{
    return m->start[slice + 1] - m->start[slice];
}

static int32_t distance(const mw_sell *m, int64_t slice, int64_t entry)
{
    return m->index[m->start[slice] + entry] - m->row[slice * MW_SLICE_ROWS];
}

static uint64_t hash_slice(const mw_sell *m, int64_t slice)
{
    uint64_t hash = 0;
    for (int64_t e = 0; e < slice_entries(m, slice); e++)
        hash = (hash + (uint32_t)distance(m, slice, e) + 1) * 0x9E3779B97F4A7C15U;
    return hash >> 32;
}

static bool are_alike(const mw_sell *m, int64_t a, int64_t b)
{
    bool alike = slice_entries(m, a) == slice_entries(m, b);
    for (int64_t e = 0; alike && e < slice_entries(m, a); e++)
        alike = distance(m, a, e) == distance(m, b, e);
    return alike;
}

/* Gives each slice its place among the shared indices, and returns how many those are. A slot
 * remembers one slice, counted from 1, so a collision costs a second copy and no search. */
static int64_t place_patterns(const mw_sell *m, int64_t *slots, int64_t slot_count,
                              int64_t *pattern)
{
#pragma omp parallel for schedule(static)
    for (int64_t slice = 0; slice < m->slices; slice++)
        pattern[slice] = (int64_t)hash_slice(m, slice) % slot_count;
    int64_t count = 0;
    for (int64_t slice = 0; slice < m->slices; slice++) {
        int64_t *slot = &slots[pattern[slice]];
        if (*slot > 0 && are_alike(m, *slot - 1, slice)) {
            pattern[slice] = pattern[*slot - 1];
        } else {
            *slot = slice + 1;
            pattern[slice] = count;
            count += slice_entries(m, slice);
        }
    }
    return count;
}

static mw_status adopt(mw_sell *m, int64_t **pattern, int64_t count, mw_error *error)
{
    int32_t *shared = mw_allocate_aligned(count, sizeof *shared, error);
    if (!shared)
        return MW_NO_RESOURCE;
    for (int64_t slice = 0, filled = 0; slice < m->slices; slice++) {
        if ((*pattern)[slice] != filled)
            continue;
        for (int64_t e = 0; e < slice_entries(m, slice); e++)
            shared[filled++] = distance(m, slice, e);
    }
    free(m->index);
    m->index = shared;
    m->pattern = *pattern;
    *pattern = NULL;
    return MW_OK;
}

mw_status mw_sell_share_patterns(mw_sell *matrix, mw_error *error)
{
    int64_t slot_count = 2 * matrix->slices + 1;
    int64_t *slots = mw_allocate(slot_count, sizeof *slots, error);
    int64_t *pattern = mw_allocate(matrix->slices, sizeof *pattern, error);
    mw_status status = slots && pattern ? MW_OK : MW_NO_RESOURCE;
    if (status == MW_OK) {
        int64_t count = place_patterns(matrix, slots, slot_count, pattern);
        if (2 * count <= matrix->start[matrix->slices])
            status = adopt(matrix, &pattern, count, error);
    }
    free(slots);
    free(pattern);
    return status;
}
