/* Neighbouring rows that a product can take together, on one list of indices: the unknowns of a
 * node, which read the same x, or three points of a stencil, which read one row further each. */
#ifndef MW_ROW_GROUPS_H
#define MW_ROW_GROUPS_H

#include "stored.h"

enum { MW_GROUP_ROWS = 3 };

typedef struct mw_row_group {
    uint8_t rows;  /* of the group that starts at this place; 0 within one */
    uint8_t shift; /* each row's indices are the last one's plus this: 0, or in a full group 1 */
} mw_row_group;

/* Gives a group for each place of `matrix`, which was made from the next three arguments. The
 * values of a group are stored anew, with entry e of all its rows together. */
mw_status mw_group_rows(mw_stored *matrix, const mw_csr *source, mw_scalar scalar,
                        const int32_t *row_order, mw_row_group **groups, mw_error *error);

#endif
