/* Sliced ELL storage, of which plain ELL is the case with one width. */
#ifndef MW_SELL_H
#define MW_SELL_H

#include "csr.h"

enum { MW_SLICE_ROWS = 16 };

typedef struct mw_sell_shape {
    mw_scalar scalar;
    const int32_t *row_order; /* or NULL for 0, 1, ... */
    bool one_width;           /* ELL */
    bool row_major;           /* within a slice; otherwise entry w of all its rows comes together */
} mw_sell_shape;

/* Slice s has entries start[s] to start[s + 1], an equal number for each of its rows. Padding is a
 * zero at a column that the row reads anyway, or at column 0. */
typedef struct mw_sell {
    int64_t rows, columns, slices;
    int64_t *start;
    int32_t *row; /* of each place in each slice; -1 beyond the last */
    int32_t *index;
    /* Or NULL. Else slice s has its indices from pattern[s] on, and they count from its first row.
     */
    int64_t *pattern;
    void *values; /* of the shape's scalar type, interleaved if complex */
    /* With one width, the few rows longer than it continue here, so as not to pad all the others:
     * entries spill_start[s] to spill_start[s + 1] belong to slice s. Otherwise NULL. */
    int64_t *spill_start;
    struct mw_spilled_entry {
        int32_t place, column;
        mw_complex value;
    } * spill;
} mw_sell;

mw_status mw_sell_from_csr(const mw_csr *matrix, const mw_sell_shape *shape, mw_sell *out,
                           mw_error *error);
void mw_sell_free(mw_sell *matrix);

/* On a structured grid most slices read x at the same distances from their rows. Keeps one copy of
 * each such pattern, if that at least halves the indices. */
mw_status mw_sell_share_patterns(mw_sell *matrix, mw_error *error);

/* The least width that leaves out no more than one entry in a hundred. */
int64_t mw_ell_width(const mw_csr *matrix);

#endif
