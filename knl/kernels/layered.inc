/* The layered preconditioner, in three sweeps over a panel: into x modes; for each x mode, into y
 * modes, through the substitutions and back; and out of x modes. It needs no block of its own.
 *
 * A cell and column costs 36 (nx + ny) real flops in the transforms, half that along a mirrored
 * axis, and about 400 elsewhere. */
#include "layered_system.h"

#include "transform.inc"

typedef struct layered_operator {
    mw_operator base;
    cpu_backend *cpu;
    int part, size[3];
    transform_matrix matrices[2][2][2]; /* by axis, direction and lattice */
    number *scale;
    number *factors; /* by mode, and then some zeros for the last substitution to run into */
    vec *work;       /* for each thread: a mode's unknowns, and a strip */
    int64_t unknown_vectors, work_per_thread;
} layered_operator;

/* One panel, as one thread sees it. */
typedef struct layered_job {
    const layered_operator *op;
    int lanes;
    const real *x;
    real *y;
    pack *unknowns;
    vec *strip;
} layered_job;

/* `u` has `band` zeros on either side. The newest unknown comes last in each sum, so that a row can
 * start before the one before it ends. */
INLINE void substitute(const number *rows, int count, int band, pack *u)
{
    int64_t width = band + 1;
    for (int64_t i = 0; i < count; i++) {
        pack sum = {0};
#pragma GCC unroll 8
        for (int d = band; d > 0; d--)
            sum = add_product(sum, spread(rows[i * width + d]), load(u + i - d));
        store(u + i, subtract(load(u + i), sum));
    }
    for (int64_t i = count - 1; i >= 0; i--) {
        pack sum = {0};
#pragma GCC unroll 8
        for (int d = band; d > 0; d--)
            sum = add_product(sum, spread(rows[(i + d) * width + d]), load(u + i + d));
        store(u + i, subtract(multiply(spread(rows[i * width]), load(u + i)), sum));
    }
}

INLINE pack read_row(const layered_job *job, int64_t row)
{
    return job->lanes == LANES ? load((const pack *)job->y + row)
                               : load_rows(job->y + row * PARTS * job->lanes, 1, job->lanes);
}

INLINE void write_row(const layered_job *job, int64_t row, pack value)
{
    if (job->lanes == LANES)
        store((pack *)job->y + row, value);
    else
        store_rows(job->y + row * PARTS * job->lanes, 1, job->lanes, value);
}

static void solve_mode(const layered_job *job, int64_t mode)
{
    int nz = job->op->size[2];
    int64_t cells = job->op->base.rows / 3, top = mode * nz, each = mw_layered_mode_numbers(nz);
    const number *numbers = job->op->factors + mode * each;
    pack *radial = job->unknowns + MW_RADIAL_BAND;
    pack *transverse = radial + 2 * (int64_t)nz + MW_RADIAL_BAND;
    pack c = spread(numbers[0]), s = spread(numbers[1]);
    for (int64_t k = 0; k < nz; k++) {
        pack vx = read_row(job, top + k), vy = read_row(job, cells + top + k);
        store(radial + 2 * k, read_row(job, 2 * cells + top + k));
        store(radial + 2 * k + 1, add_product(multiply(c, vx), s, vy));
        store(transverse + k, subtract(multiply(s, vx), multiply(c, vy)));
    }
    substitute(numbers + 2, 2 * nz, MW_RADIAL_BAND, radial);
    substitute(numbers + mw_layered_transverse_offset(nz), nz, MW_TRANSVERSE_BAND, transverse);
    for (int64_t k = 0, bytes = each / nz * (int64_t)sizeof(number); k < nz; k++) {
        prefetch(numbers + each, k * bytes, bytes);
        pack vr = load(radial + 2 * k + 1), vt = load(transverse + k);
        write_row(job, top + k, add_product(multiply(c, vr), s, vt));
        write_row(job, cells + top + k, subtract(multiply(s, vr), multiply(c, vt)));
        write_row(job, 2 * cells + top + k, load(radial + 2 * k));
    }
}

/* Along x, of a whole component; or along y, of its plane `i`. */
static transform transform_of(const layered_job *job, int axis, int direction, int component, int i)
{
    const layered_operator *op = job->op;
    int64_t plane = (int64_t)op->size[1] * op->size[2];
    int64_t row = ((int64_t)component * op->size[0] + i) * plane;
    bool first =
        direction == TO_MODES && op->part == (axis == 0 ? MW_LAYERED_WHOLE : MW_LAYERED_INTO_Y);
    return (transform){&op->matrices[axis][direction][mw_velocity_lattice(component, axis)],
                       job->lanes,
                       axis == 0 ? plane : op->size[2],
                       (first ? job->x : job->y) + row * PARTS * job->lanes,
                       job->y + row * PARTS * job->lanes,
                       first ? op->scale + row : NULL};
}

static void sweep_along_x(const layered_job *job, int direction)
{
    for (int component = 0; component < 3; component++) {
        transform t = transform_of(job, 0, direction, component, 0);
        range tiles = own_share(mw_divide_up(vectors_in_line(&t), TILE_WIDTH));
        range vectors = {tiles.begin * TILE_WIDTH,
                         mw_min(tiles.end * TILE_WIDTH, vectors_in_line(&t))};
        transform_vectors(&t, vectors, job->strip, t.from);
    }
}

static void sweep_along_y(const layered_job *job, int direction, int i)
{
    for (int component = 0; component < 3; component++) {
        transform t = transform_of(job, 1, direction, component, i);
        bool ends = component == 2 && direction == TO_SPACE && i + 1 < job->op->size[0];
        transform after = transform_of(job, 1, direction, (component + 1) % 3, i + ends);
        transform_vectors(&t, (range){0, vectors_in_line(&t)}, job->strip, after.from);
    }
}

static void precondition_panel(const layered_job *job)
{
    const int *size = job->op->size;
    int part = job->op->part;
    if (mw_layered_solves(part))
        sweep_along_x(job, TO_MODES);
#pragma omp barrier
#pragma omp for schedule(guided)
    for (int i = 0; i < size[0]; i++) {
        if (mw_layered_scales(part))
            sweep_along_y(job, TO_MODES, i);
        memset(job->unknowns, 0, (size_t)job->op->unknown_vectors * sizeof(vec));
        for (int j = 0; mw_layered_solves(part) && j < size[1]; j++)
            solve_mode(job, (int64_t)i * size[1] + j);
        if (part == MW_LAYERED_WHOLE || part == MW_LAYERED_OUT_OF_Y)
            sweep_along_y(job, TO_SPACE, i);
    }
    if (mw_layered_solves(part))
        sweep_along_x(job, TO_SPACE);
}

static mw_status layered_apply(mw_operator *base, const mw_block *x, const mw_block *y, int columns,
                               const mw_pass *then)
{
    const layered_operator *op = (const layered_operator *)base;
    cpu_backend *cpu = op->cpu;
    if (mw_cpu_settle(cpu) != MW_OK)
        return MW_NO_RESOURCE;
    cpu_layout layout = cpu_block_layout(cpu, y);
    int64_t panel_reals = layout.panel_rows * PARTS * layout.lanes;
#pragma omp parallel num_threads(threads_for(cpu, base->rows))
    {
        unsigned state = enter_kernel();
        vec *work = op->work + omp_get_thread_num() * op->work_per_thread;
        for (int64_t panel = 0; panel * layout.lanes < columns; panel++)
            precondition_panel(&(layered_job){
                op, layout.lanes, (const real *)x->data + panel * panel_reals,
                (real *)y->data + panel * panel_reals, (pack *)work, work + op->unknown_vectors});
        leave_kernel(state);
    }
    mw_cpu_clear_padding(cpu, y);
    return then ? cpu->calls.run(&cpu->base, then) : MW_OK;
}

static void layered_destroy(mw_operator *base)
{
    layered_operator *op = (layered_operator *)base;
    mw_cpu_withdraw(op->cpu, base);
    for (int n = 0; n < 2 * 2 * 2; n++)
        free(op->matrices[n / 4][n / 2 % 2][n % 2].packed);
    free(op->scale);
    free(op->factors);
    free(op->work);
    free(op);
}

enum { FACTOR_PADDING = MW_TRANSVERSE_BAND * (MW_TRANSVERSE_BAND + 1) + MW_RADIAL_BAND * 9 };

static mw_status convert_factors(layered_operator *op, const mw_layered_system *system)
{
    int threads = op->cpu->base.threads;
    int64_t scaled = mw_layered_scales(op->part) ? op->base.rows : 0;
    int64_t modes = mw_layered_solves(op->part) ? (int64_t)op->size[0] * op->size[1] : 0;
    int64_t each = mw_layered_mode_numbers(op->size[2]);
    mw_error *error = op->cpu->base.error;
    mw_complex *exact = mw_allocate(threads * each, sizeof *exact, error);
    op->factors = mw_allocate_aligned(modes * each + FACTOR_PADDING, sizeof(number), error);
    op->scale = mw_allocate_aligned(scaled, sizeof(number), error);
    if (!exact || !op->factors || !op->scale) {
        free(exact);
        return MW_NO_RESOURCE;
    }
    memset(op->factors + modes * each, 0, FACTOR_PADDING * sizeof(number));
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int64_t mode = 0; mode < modes; mode++) {
        mw_complex *own = exact + omp_get_thread_num() * each;
        mw_layered_factor(system, (int)(mode / op->size[1]), (int)(mode % op->size[1]), own);
        for (int64_t n = 0; n < each; n++)
            op->factors[mode * each + n] = to_number(own[n]);
    }
#pragma omp parallel for schedule(static) num_threads(threads)
    for (int64_t row = 0; row < scaled; row++)
        op->scale[row] = to_number(mw_layered_row_scale(system, row));
    free(exact);
    mw_cpu_offer(op->cpu, &op->base, (void **)&op->factors,
                 (modes * each + FACTOR_PADDING) * (int64_t)sizeof(number));
    return MW_OK;
}

static mw_status layered_create(cpu_backend *cpu, const mw_operator_spec *spec, mw_operator **out)
{
    const mw_layered_system *system = spec->layered;
    mw_error *error = cpu->base.error;
    layered_operator *op = mw_allocate(1, sizeof *op, error);
    if (!op)
        return MW_NO_RESOURCE;
    op->base = (mw_operator){mw_layered_shape(system, spec->layered_part, op->size), layered_apply,
                             layered_destroy};
    op->cpu = cpu;
    op->part = spec->layered_part;
    op->unknown_vectors = (int64_t)PARTS * 3 * (op->size[2] + MW_RADIAL_BAND);

    bool packed = true;
    for (int n = 0; n < 2 * 2 * 2; n++) {
        transform_matrix *matrix = &op->matrices[n / 4][n / 2 % 2][n % 2];
        *matrix = pack_transform(&system->modes[n / 4], n / 2 % 2, n % 2, error);
        packed = packed && matrix->packed;
        int64_t strip = strip_width(matrix) * tile_vectors(matrix);
        op->work_per_thread = mw_max(op->work_per_thread, op->unknown_vectors + strip);
    }
    op->work_per_thread = mw_round_up(op->work_per_thread, (1 << 20) / VECTOR_BYTES);
    op->work = mw_allocate_aligned(cpu->base.threads * op->work_per_thread, sizeof(vec), error);
    mw_status status = packed && op->work ? convert_factors(op, system) : MW_NO_RESOURCE;
    if (status == MW_OK)
        *out = &op->base;
    else
        layered_destroy(&op->base);
    return status;
}
