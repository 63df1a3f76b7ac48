/* Finds groups of rows, and interleaves their values. */
#include "row_groups.h"

#include "sizes.h"

static bool follows_last(const mw_stored *m, int64_t place, int shift)
{
    int64_t first = m->start[place], length = first - m->start[place - 1];
    bool follows = m->start[place + 1] - first == length;
    for (int64_t e = first; follows && e < first + length; e++)
        follows = m->index[e] - m->index[e - length] == shift;
    return follows;
}

static int count_rows(const mw_stored *m, int64_t place, int shift, int most)
{
    int count = 1;
    while (count < most && place + count < m->rows && follows_last(m, place + count, shift))
        count++;
    return count;
}

static mw_row_group find_group(const mw_stored *m, int64_t place)
{
    int alike = count_rows(m, place, 0, MW_GROUP_ROWS + 2);
    if (alike == 1 && count_rows(m, place, 1, MW_GROUP_ROWS) == MW_GROUP_ROWS)
        return (mw_row_group){MW_GROUP_ROWS, 1};
    /* A row left alone gains nothing, so four make two pairs. */
    return (mw_row_group){(uint8_t)(alike == MW_GROUP_ROWS + 1 ? 2 : mw_min(alike, MW_GROUP_ROWS)),
                          0};
}

mw_status mw_group_rows(mw_stored *matrix, const mw_csr *source, mw_scalar scalar,
                        const int32_t *row_order, mw_row_group **groups, mw_error *error)
{
    mw_row_group *group = *groups = mw_allocate(matrix->rows, sizeof *group, error);
    if (!group)
        return MW_NO_RESOURCE;
    for (int64_t place = 0; place < matrix->rows; place += group[place].rows)
        group[place] = find_group(matrix, place);
#pragma omp parallel for schedule(static)
    for (int64_t place = 0; place < matrix->rows; place++) {
        int64_t rows = group[place].rows, first = matrix->start[place];
        for (int64_t r = 0; rows > 1 && r < rows; r++)
            for (int64_t e = 0; e < matrix->start[place + 1] - first; e++)
                mw_store_scalar(matrix->values, scalar, first + e * rows + r,
                                mw_csr_value(source, source->start[row_order[place + r]] + e));
    }
    return MW_OK;
}
