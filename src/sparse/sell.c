/* Converts CSR to sliced ELL. */
#include "sell.h"

#include <stdlib.h>

#include "sizes.h"

static int64_t row_length(const mw_csr *matrix, int32_t row)
{
    return row < 0 ? 0 : matrix->start[row + 1] - matrix->start[row];
}

static int64_t entries_beyond(const mw_csr *matrix, int64_t width)
{
    int64_t count = 0;
#pragma omp parallel for schedule(static) reduction(+ : count)
    for (int64_t row = 0; row < matrix->rows; row++)
        count += mw_max(row_length(matrix, (int32_t)row) - width, 0);
    return count;
}

int64_t mw_ell_width(const mw_csr *matrix)
{
    int64_t allowed = mw_csr_entries(matrix) / 100, low = 0, high = 1;
    for (; entries_beyond(matrix, high) > allowed; high *= 2)
        low = high + 1;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (entries_beyond(matrix, middle) > allowed)
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

static void measure_slices(const mw_csr *matrix, const mw_sell_shape *shape, mw_sell *out)
{
    int64_t width = shape->one_width ? mw_ell_width(matrix) : 0;
    for (int64_t s = 0; s < out->slices; s++) {
        int64_t longest = 0, spilled = 0;
        for (int64_t place = s * MW_SLICE_ROWS; place < (s + 1) * MW_SLICE_ROWS; place++) {
            int32_t row = -1;
            if (place < matrix->rows)
                row = shape->row_order ? shape->row_order[place] : (int32_t)place;
            out->row[place] = row;
            longest = mw_max(longest, row_length(matrix, row));
            spilled += mw_max(row_length(matrix, row) - width, 0);
        }
        out->start[s + 1] = out->start[s] + MW_SLICE_ROWS * (shape->one_width ? width : longest);
        if (shape->one_width)
            out->spill_start[s + 1] = out->spill_start[s] + spilled;
    }
}

static void fill_slice(const mw_csr *matrix, const mw_sell_shape *shape, int64_t s, mw_sell *out)
{
    int64_t width = (out->start[s + 1] - out->start[s]) / MW_SLICE_ROWS;
    int64_t spilled = out->spill_start ? out->spill_start[s] : 0;
    for (int32_t place = 0; place < MW_SLICE_ROWS; place++) {
        int32_t row = out->row[s * MW_SLICE_ROWS + place], column = 0;
        int64_t length = row_length(matrix, row), first = row < 0 ? 0 : matrix->start[row];
        for (int64_t w = 0; w < width; w++) {
            int64_t to =
                out->start[s] + (shape->row_major ? place * width + w : w * MW_SLICE_ROWS + place);
            column = w < length ? matrix->index[first + w] : column;
            out->index[to] = column;
            mw_store_scalar(out->values, shape->scalar, to,
                            w < length ? mw_csr_value(matrix, first + w) : 0);
        }
        for (int64_t e = first + width; e < first + length; e++)
            out->spill[spilled++] =
                (struct mw_spilled_entry){place, matrix->index[e], mw_csr_value(matrix, e)};
    }
}

mw_status mw_sell_from_csr(const mw_csr *matrix, const mw_sell_shape *shape, mw_sell *out,
                           mw_error *error)
{
    int64_t slices = mw_divide_up(matrix->rows, MW_SLICE_ROWS);
    *out = (mw_sell){.rows = matrix->rows, .columns = matrix->columns, .slices = slices};
    out->start = mw_allocate(slices + 1, sizeof *out->start, error);
    out->row = mw_allocate_aligned(slices * MW_SLICE_ROWS, sizeof *out->row, error);
    if (shape->one_width)
        out->spill_start = mw_allocate(slices + 1, sizeof *out->spill_start, error);
    if (!out->start || !out->row || (shape->one_width && !out->spill_start))
        goto failed;
    measure_slices(matrix, shape, out);

    int64_t entries = out->start[slices];
    out->index = mw_allocate_aligned(entries, sizeof *out->index, error);
    out->values = mw_allocate_aligned(entries, (size_t)mw_scalar_bytes(shape->scalar), error);
    out->spill =
        mw_allocate(shape->one_width ? out->spill_start[slices] : 0, sizeof *out->spill, error);
    if (!out->index || !out->values || !out->spill)
        goto failed;
#pragma omp parallel for schedule(static)
    for (int64_t s = 0; s < slices; s++)
        fill_slice(matrix, shape, s, out);
    return MW_OK;
failed:
    mw_sell_free(out);
    return MW_NO_RESOURCE;
}

void mw_sell_free(mw_sell *matrix)
{
    free(matrix->start);
    free(matrix->row);
    free(matrix->index);
    free(matrix->pattern);
    free(matrix->values);
    free(matrix->spill_start);
    free(matrix->spill);
    *matrix = (mw_sell){0};
}
