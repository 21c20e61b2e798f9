/* For a sampler of your own, built by `tilesim cc --kernel`. tilesim.h includes it, and docs/own-kernel.md is the guide.
 *
 * Define tilesim_gpe, which every GPE runs. There is no main, no malloc and no printf. */
#ifndef TILESIM_SAMPLER_H
#define TILESIM_SAMPLER_H
#ifdef TILESIM_KERNEL

#ifdef __cplusplus
extern "C" {
#endif

typedef struct { float x, y, z; } tilesim_point;

/* What the sampler is asked to do. The points, the scratch memory and the picks lie in that order, each from a new line. */
typedef struct {
    const tilesim_point *points; /* The cloud, after ordering. */
    size_t size;
    uint32_t *picks; /* For the positions of `samples` distinct points. */
    size_t samples;
    uint64_t seed; /* What --seed gave, if has_seed. */
    uint64_t has_seed;
    void *scratch; /* What TILESIM_SCRATCH asks for. It holds zeros. */
    size_t scratch_size;
    uint32_t *untouched; /* One core may store here how many points the sampler never looks at. */
} tilesim_job;

/* Yours. Every GPE runs it. */
void tilesim_gpe(const tilesim_job *job);
/* Yours if you need it. Every LCP runs it meanwhile. */
__attribute__((weak)) void tilesim_lcp(const tilesim_job *job);

typedef struct { size_t first, end; } tilesim_range;

/* This GPE's even share of `total` elements, such as the picks, which are whole 4-byte words. Two caches that write one
 * line undo each other's work, so where there are several, a share is whole lines. Flush it once it is written. */
TILESIM_INLINE tilesim_range tilesim_share(size_t total) {
    size_t unit = tilesim_is_coherent() ? 1 : tilesim_line_size() / 4, units = (total + unit - 1) / unit;
    size_t gpe = tilesim_core(), gpes = tilesim_gpes();
    size_t first = gpe * units / gpes * unit, end = (gpe + 1) * units / gpes * unit;
    tilesim_range share = { first < total ? first : total, end < total ? end : total };
    return share;
}

struct tilesim_parameter {
    char name[24];
    void *variable;
    uint32_t size, is_real;
    double default_value, lowest, highest;
};

#define TILESIM_KEEP(name) __attribute__((used, section(name), aligned(8)))

/* A global variable that the spec sets: TILESIM_PARAMETER(size_t, look, 16, 1, 1000) gives ./mine.elf:look=8.
 * Its type is an integer, float or double. */
#define TILESIM_PARAMETER(type, name, default_value, lowest, highest) \
    type name = default_value; \
    TILESIM_KEEP(".tilesim.parameters") static const struct tilesim_parameter tilesim_parameter_##name = \
        { #name, &name, sizeof name, (type)0.5 != 0, default_value, lowest, highest }

/* Asks for job->scratch: so many bytes for each point, and so many for each GPE. */
#define TILESIM_SCRATCH(per_point, per_gpe) \
    TILESIM_KEEP(".tilesim.scratch") static const uint64_t tilesim_scratch[2] = { per_point, per_gpe }

/* What tilesim calls on every core. Each LCP starts its GPEs, and waits for them. */
__attribute__((weak)) void tilesim_sampler(const tilesim_job *job) {
    if (!tilesim_is_lcp()) {
        tilesim_pop(tilesim_core());
        tilesim_gpe(job);
        tilesim_push(tilesim_core(), 0);
        return;
    }
    for (size_t gpe = tilesim_first_gpe(), end = tilesim_end_gpe(); gpe < end; gpe++) tilesim_push(gpe, 0);
    if (tilesim_lcp) tilesim_lcp(job);
    for (size_t gpe = tilesim_first_gpe(), end = tilesim_end_gpe(); gpe < end; gpe++) tilesim_pop(gpe);
}

#ifdef __cplusplus
}
#endif

#endif
#endif
