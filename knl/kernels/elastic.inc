/* The matrix-free elastic operator, one panel at a time.
 *
 * A thread follows a tile of y and z along x. At each plane it sweeps the tile's z lines, finding
 * stresses a little ahead of the velocities that need them, so stresses never leave the cache:
 * those differenced in x live in rings of four planes, the others in rings of four lines. Per cell
 * and panel it reads and writes three packs, and does about 270 vector operations. */
#include "elastic_system.h"

typedef struct material {
    number lambda, mu, edge_mu[3];
    real buoyancy[3];
} material;

/* One row of a derivative, as `scale` times a difference whose near tap is 1. */
typedef struct difference_row {
    number scale;
    int count; /* of taps, or 0 for the usual four; read only along z */
    int first; /* relative to the row */
    real taps[MW_STENCIL_TAPS];
} difference_row;

enum { STRAIN, DIVERGENCE };
enum { XX, YY, ZZ, XY, XZ, YZ };
enum { HALO = 2, RING = 4 };

typedef struct elastic_operator {
    mw_operator base;
    cpu_backend *cpu;
    int size[3];
    int first_plane, planes;    /* of x, that are wanted */
    int tiles[3], tile_size[3]; /* in y and z */
    const material *cells;
    material *own_cells;
    difference_row *rows[3][2][2]; /* by axis, STRAIN or DIVERGENCE, and lattice */
    pack *zeros;                   /* a line outside the grid */
    pack *work;                    /* for each thread: its rings, and a line of the product */
    int64_t work_per_thread;
} elastic_operator;

/* A thread's tile. Every line pointer is to the element at z = begin[2]. */
typedef struct tile {
    const elastic_operator *op;
    int begin[3], end[3];
    int panel;
    const pack *v;
    pack *y, *rings, *product;
    const program *fused; /* or NULL */
    bool stores, streaming;
} tile;

/* A difference between four lines: along x or y. */
typedef struct across {
    const pack *lines[4];
    number scale;
} across;

INLINE pack difference(pack u0, pack u1, pack u2, pack u3)
{
    return add_scaled(subtract(u2, u1), (real)(MW_FAR_TAP / MW_NEAR_TAP), subtract(u3, u0));
}

INLINE pack difference_across(const across *d, int64_t k)
{
    return difference(load(d->lines[0] + k), load(d->lines[1] + k), load(d->lines[2] + k),
                      load(d->lines[3] + k));
}

/* The first of the four points of a difference, relative to where it lands. */
INLINE int first_tap(mw_lattice lattice)
{
    return lattice == MW_CENTRES ? -1 : -2;
}

INLINE pack difference_along(const pack *u, const difference_row *row, mw_lattice lattice)
{
    if (__builtin_expect(row->count == 0, 1)) {
        u += first_tap(lattice);
        return difference(load(u), load(u + 1), load(u + 2), load(u + 3));
    }
    pack sum = {0};
    for (int t = 0; t < row->count; t++)
        sum = add_scaled(sum, row->taps[t], load(u + row->first + t));
    return sum;
}

INLINE bool in_grid(const tile *t, int i, int j)
{
    return (unsigned)i < (unsigned)t->op->size[0] && (unsigned)j < (unsigned)t->op->size[1];
}

INLINE int64_t line_row(const tile *t, int component, int i, int j)
{
    const int *size = t->op->size;
    return (((int64_t)component * size[0] + i) * size[1] + j) * size[2] + t->begin[2];
}

INLINE const pack *velocity_line(const tile *t, int component, int i, int j)
{
    return in_grid(t, i, j) ? t->v + line_row(t, component, i, j) : t->op->zeros + HALO;
}

INLINE pack *stress_line(const tile *t, int stress, int i, int j)
{
    static const int ring[] = {[XX] = 0, [XY] = 1, [XZ] = 2, [YY] = 0, [ZZ] = 1, [YZ] = 2};
    if (!in_grid(t, i, j))
        return t->op->zeros + HALO;
    int64_t line = ring[stress] * RING + j % RING;
    if (stress == XX || stress == XY || stress == XZ)
        line = (int64_t)3 * RING +
               (int64_t)(ring[stress] * RING + i % RING) * (t->op->tile_size[1] + 2 * HALO) + j -
               t->begin[1] + HALO;
    return t->rings + line * (t->op->tile_size[2] + 2 * HALO) + HALO;
}

/* The derivative along x or y, of a velocity (STRAIN) or a stress, that lands on line (i, j). */
INLINE across across_lines(const tile *t, int kind, int field, int axis, mw_lattice lattice, int i,
                           int j)
{
    across d = {.scale = t->op->rows[axis][kind][lattice][axis == 0 ? i : j].scale};
    for (int n = 0; n < 4; n++) {
        int shift = first_tap(lattice) + n;
        int from_i = axis == 0 ? i + shift : i, from_j = axis == 1 ? j + shift : j;
        d.lines[n] = kind == STRAIN ? velocity_line(t, field, from_i, from_j)
                                    : stress_line(t, field, from_i, from_j);
    }
    return d;
}

INLINE const difference_row *z_rows(const tile *t, int kind, mw_lattice lattice)
{
    return t->op->rows[2][kind][lattice] + t->begin[2];
}

/* The tile's z range, widened for a stress on `lattice` that will be differenced in z. */
INLINE range z_range(const tile *t, bool widened, mw_lattice lattice)
{
    int below = !widened ? 0 : lattice == MW_CENTRES ? 2 : 1, above = widened ? 3 - below : 0;
    return (range){-mw_min(below, t->begin[2]),
                   mw_min(t->end[2] + above, t->op->size[2]) - t->begin[2]};
}

/* A line that the sweep will soon be the first to read: of a velocity, or of the MATERIAL. Loops
 * ask for it a cell at a time, since a burst of requests would stall them. */
typedef struct lookahead {
    const void *line;
    int64_t cell_bytes;
} lookahead;

enum { MATERIAL = 3 };

/* `j` runs on into the next plane. */
INLINE lookahead look_ahead(const tile *t, int field, int i, int j)
{
    j++;
    if (j > t->end[1] + HALO) {
        i++;
        j -= t->end[1] - t->begin[1] + 2 * HALO + 2;
    }
    if (!in_grid(t, i, j))
        return (lookahead){t->op->zeros + HALO, sizeof(pack)};
    if (field == MATERIAL)
        return (lookahead){t->op->cells + line_row(t, 0, i, j), sizeof(material)};
    return (lookahead){t->v + line_row(t, field, i, j), sizeof(pack)};
}

INLINE void fetch_ahead(lookahead next, int64_t k)
{
    prefetch(next.line, k * next.cell_bytes, sizeof(pack));
}

static void find_normal_stresses(const tile *t, int i, int j, bool widened)
{
    across dx = across_lines(t, STRAIN, 0, 0, MW_CENTRES, i, j);
    across dy = across_lines(t, STRAIN, 1, 1, MW_CENTRES, i, j);
    const pack *vz = velocity_line(t, 2, i, j);
    const difference_row *dz = z_rows(t, STRAIN, MW_CENTRES);
    const material *cells = t->op->cells + line_row(t, 0, i, j);
    pack *xx = stress_line(t, XX, i, j), *yy = stress_line(t, YY, i, j);
    pack *zz = stress_line(t, ZZ, i, j);
    range z = z_range(t, widened, MW_CENTRES);
    lookahead next = look_ahead(t, 0, i + 2, j + 1);
    for (int64_t k = z.begin; k < z.end; k++) {
        fetch_ahead(next, k);
        pack exx = multiply(spread(dx.scale), difference_across(&dx, k));
        pack eyy = multiply(spread(dy.scale), difference_across(&dy, k));
        pack ezz = multiply(spread(dz[k].scale), difference_along(vz + k, dz + k, MW_CENTRES));
        pack common = multiply(spread(cells[k].lambda), add(add(exx, eyy), ezz));
        pack mu = spread(cells[k].mu), twice_mu = add(mu, mu);
        store(xx + k, add_product(common, twice_mu, exx));
        store(yy + k, add_product(common, twice_mu, eyy));
        store(zz + k, add_product(common, twice_mu, ezz));
    }
}

static void find_xy_stress(const tile *t, int i, int j)
{
    across dx = across_lines(t, STRAIN, 1, 0, MW_FACES, i, j);
    across dy = across_lines(t, STRAIN, 0, 1, MW_FACES, i, j);
    const material *cells = t->op->cells + line_row(t, 0, i, j);
    pack *xy = stress_line(t, XY, i, j);
    lookahead next = look_ahead(t, 2, i + 1, j);
    for (int64_t k = 0, count = t->end[2] - t->begin[2]; k < count; k++) {
        fetch_ahead(next, k);
        pack strain = multiply(spread(dx.scale), difference_across(&dx, k));
        strain = add_product(strain, spread(dy.scale), difference_across(&dy, k));
        store(xy + k, multiply(spread(cells[k].edge_mu[0]), strain));
    }
}

/* The shear stress between z and `axis`. */
INLINE void find_z_shear_stress(const tile *t, int axis, int i, int j, bool widened)
{
    across d = across_lines(t, STRAIN, 2, axis, MW_FACES, i, j);
    const pack *v = velocity_line(t, axis, i, j);
    const difference_row *dz = z_rows(t, STRAIN, MW_FACES);
    const material *cells = t->op->cells + line_row(t, 0, i, j);
    pack *stress = stress_line(t, XZ + axis, i, j);
    range z = z_range(t, widened, MW_FACES);
    lookahead next = axis == 0 ? look_ahead(t, 1, i + 1, j) : look_ahead(t, MATERIAL, i + 2, j);
    for (int64_t k = z.begin; k < z.end; k++) {
        fetch_ahead(next, k);
        pack strain = multiply(spread(d.scale), difference_across(&d, k));
        strain =
            add_product(strain, spread(dz[k].scale), difference_along(v + k, dz + k, MW_FACES));
        store(stress + k, multiply(spread(cells[k].edge_mu[1 + axis]), strain));
    }
}

INLINE void find_product(const tile *t, int c, int i, int j)
{
    across dx =
        across_lines(t, DIVERGENCE, mw_stress_index(c, 0), 0, mw_velocity_lattice(c, 0), i, j);
    across dy =
        across_lines(t, DIVERGENCE, mw_stress_index(c, 1), 1, mw_velocity_lattice(c, 1), i, j);
    const pack *stress = stress_line(t, mw_stress_index(c, 2), i, j);
    const difference_row *dz = z_rows(t, DIVERGENCE, mw_velocity_lattice(c, 2));
    const material *cells = t->op->cells + line_row(t, 0, i, j);
    int64_t row = line_row(t, c, i, j), count = t->end[2] - t->begin[2];
    const pack *v = t->v + row;
    pack *y = t->y + row, *product = t->fused ? t->product : NULL;
    bool stores = t->stores, streaming = t->streaming;
    for (int64_t k = 0; k < count; k++) {
        pack force = multiply(spread(dx.scale), difference_across(&dx, k));
        force = add_product(force, spread(dy.scale), difference_across(&dy, k));
        force = add_product(force, spread(dz[k].scale),
                            difference_along(stress + k, dz + k, mw_velocity_lattice(c, 2)));
        pack result = add_scaled(load(v + k), cells[k].buoyancy[c], force);
        if (product)
            store(product + k, result);
        if (stores)
            store_result(y + k, result, streaming);
    }
    if (product)
        run_rows(t->fused, t->panel, row, count, product);
}

INLINE bool within(int index, int begin, int end)
{
    return index >= begin && index < end;
}

/* Step i finds the stresses on centres in plane i and those on x faces in plane i + 2; then vy and
 * vz in plane i, and vx in plane i - 1. vy trails the stresses by one line, vx and vz by two. */
static void sweep_plane(const tile *t, int i)
{
    int x0 = t->begin[0], x1 = t->end[0], y0 = t->begin[1], y1 = t->end[1];
    bool own_plane = within(i, x0, x1);
    for (int j = y0 - HALO; j < y1 + HALO; j++) {
        bool own_line = within(j, y0, y1), face_line = j >= y0 - 1;
        if (in_grid(t, i, j) && i >= x0 - 2 && (own_line || (own_plane && j <= y1)))
            find_normal_stresses(t, i, j, own_line && own_plane);
        if (in_grid(t, i, j) && own_plane && face_line)
            find_z_shear_stress(t, 1, i, j, own_line);
        if (in_grid(t, i + 2, j) && i < x1 && face_line)
            find_xy_stress(t, i + 2, j);
        if (in_grid(t, i + 2, j) && i < x1 && own_line)
            find_z_shear_stress(t, 0, i + 2, j, true);
        if (own_plane && within(j - 1, y0, y1))
            find_product(t, 1, i, j - 1);
        if (j - HALO < y0)
            continue;
        if (within(i - 1, x0, x1))
            find_product(t, 0, i - 1, j - HALO);
        if (own_plane)
            find_product(t, 2, i, j - HALO);
    }
}

/* The planes of all tiles of all panels, end to end, are shared out evenly. */
static void sweep_share(tile t, int panels, int64_t panel_rows)
{
    const elastic_operator *op = t.op;
    const pack *v = t.v;
    pack *y = t.y;
    t.product = op->work + omp_get_thread_num() * op->work_per_thread;
    t.rings = t.product + op->tile_size[2];
    range share = own_share((int64_t)panels * op->tiles[1] * op->tiles[2] * op->planes);
    while (share.begin < share.end) {
        int64_t index = share.begin / op->planes;
        t.begin[0] = op->first_plane + (int)(share.begin % op->planes);
        t.end[0] = (int)mw_min(op->first_plane + op->planes, t.begin[0] + share.end - share.begin);
        for (int a = 2; a > 0; a--) {
            int64_t n = index % op->tiles[a];
            t.begin[a] = (int)(op->size[a] * n / op->tiles[a]);
            t.end[a] = (int)(op->size[a] * (n + 1) / op->tiles[a]);
            index /= op->tiles[a];
        }
        t.panel = (int)index;
        t.v = v + t.panel * panel_rows;
        t.y = y + t.panel * panel_rows;
        for (int i = t.begin[0] - 3; i <= t.end[0]; i++)
            sweep_plane(&t, i);
        share.begin += t.end[0] - t.begin[0];
    }
}

static mw_status elastic_apply(mw_operator *base, const mw_block *x, const mw_block *y, int columns,
                               const mw_pass *then)
{
    const elastic_operator *op = (const elastic_operator *)base;
    cpu_backend *cpu = op->cpu;
    program fused;
    mw_status status = then ? compile_pass(cpu, then, y, &fused) : MW_OK;
    if (status != MW_OK)
        return status;
    tile start = {.op = op,
                  .v = x->data,
                  .y = y->data,
                  .fused = then ? &fused : NULL,
                  .stores = !then || !fused.writes_product,
                  .streaming = mw_cpu_streams(cpu, y)};
    int panels = (int)mw_divide_up(columns, LANES);
    int64_t panel_rows = cpu_block_layout(cpu, y).panel_rows;
#pragma omp parallel num_threads(threads_for(cpu, base->rows *panels))
    {
        unsigned state = enter_kernel();
        sweep_share(start, panels, panel_rows);
        leave_kernel(state);
    }
    if (then)
        finish_pass(&fused, cpu->base.threads);
    return MW_OK;
}

#include "elastic_setup.inc"
