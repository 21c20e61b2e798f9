/* The sampling kernels that were timed on gem5: FPS, AFPS, NPDU and NPDU with AFPS. Their loops are those that gem5 ran;
 * the queues and the start are tilesim's.
 *
 *     tilesim cc --kernel tests/reference/kernel.c -o kernel.elf
 *     tilesim run --hw gem5-simple --points 2048 --sampler ./kernel.elf:m=32,k=16
 *
 * As on gem5, it runs on one tile with a shared L1, and the sectors and the GPEs must divide the work evenly. */
#include <tilesim.h>

TILESIM_PARAMETER(size_t, m, 1, 1, 100000000); /* sectors */
TILESIM_PARAMETER(size_t, k, 0, 0, 200000000); /* the window; 0: no NPDU */
TILESIM_SCRATCH(sizeof(float), 0);

typedef uint32_t u32;
typedef size_t usize;
typedef tilesim_point Point;
typedef struct { float distance; usize index; } Farthest;
typedef struct { usize points, samples, sectors, window, gpes; const Point *cloud; float *distance; u32 *picks; } Job;

#define POINTS        (job.cloud)
#define DISTANCE(job) ((job).distance)
#define PICKS(job)    ((job).picks)
#define INLINE static inline __attribute__((always_inline))

/* gem5's queues were polled memory, where a slot held its word plus one. These keep that code, and its cycles. */
INLINE void push(usize gpe, u32 word) { tilesim_push(gpe, word + 1); }
INLINE u32 pop(usize gpe) { u32 word; while (!(word = tilesim_pop(gpe))) {} return word - 1; }

/* Moves between register files, so that no constant is loaded from memory. */
INLINE float from_bits(u32 bits) { float f; __asm__("fmv.w.x %0, %1" : "=f"(f) : "r"(bits)); return f; }
INLINE u32 to_bits(float f) { u32 bits; __asm__("fmv.x.w %0, %1" : "=r"(bits) : "f"(f)); return bits; }
#define MINUS_ONE from_bits(0xbf800000)
#define FAR       from_bits(0x7f800000) /* infinity */

INLINE float squared(const Point *p, Point c) {
    float dx = p->x - c.x, dy = p->y - c.y, dz = p->z - c.z;
    return dx * dx + dy * dy + dz * dz;
}

/* Takes in the pick `pick`, then finds the farthest point of [lo, hi). */
INLINE Farthest step(Job job, usize lo, usize hi, usize pick) {
    float *distance = DISTANCE(job);
    Point centre = POINTS[pick];
    Farthest best = { MINUS_ONE, lo };
    if (job.window == 0) {
        for (usize i = lo; i < hi; i++) {
            float nearest = distance[i], d = squared(POINTS + i, centre);
            if (d < nearest) distance[i] = nearest = d;
            if (nearest > best.distance) best = (Farthest){ nearest, i };
        }
        return best;
    }
    usize left = (job.window + 1) / 2, from = pick > lo + left ? pick - left : lo;
    usize to = pick + job.window / 2 + 1 < hi ? pick + job.window / 2 + 1 : hi;
    for (usize i = from; i < to; i++) {
        float d = squared(POINTS + i, centre);
        if (d < distance[i]) distance[i] = d;
    }
    for (usize i = lo; i < hi; i++)
        if (distance[i] > best.distance) best = (Farthest){ distance[i], i };
    return best;
}

INLINE void reset(Job job, usize lo, usize hi) {
    for (usize i = lo; i < hi; i++) DISTANCE(job)[i] = FAR;
}

/* At least one sector per GPE: each samples whole sectors, with no traffic in between. */
INLINE void gpe_alone(Job job, usize gpe) {
    usize size = job.points / job.sectors, quota = job.samples / job.sectors;
    for (usize sector = gpe; sector < job.sectors; sector += job.gpes) {
        usize lo = sector * size, pick = lo;
        u32 *out = PICKS(job) + sector * quota;
        reset(job, lo, lo + size);
        out[0] = pick;
        for (usize n = 1; n < quota; n++) out[n] = pick = step(job, lo, lo + size, pick).index;
    }
}

/* Fewer sectors than GPEs: each owns one slice of a sector and reports to the LCP. */
INLINE void gpe_in_team(Job job, usize gpe) {
    usize size = job.points / job.gpes, lo = gpe * size, quota = job.samples / job.sectors;
    reset(job, lo, lo + size);
    for (usize n = 1; n < quota; n++) {
        Farthest best = step(job, lo, lo + size, pop(gpe));
        push(gpe, to_bits(best.distance));
        push(gpe, best.index);
    }
}

INLINE void lcp(Job job) {
    if (job.sectors >= job.gpes) return;
    usize team = job.gpes / job.sectors, quota = job.samples / job.sectors;
    u32 *out = PICKS(job);
    for (usize sector = 0; sector < job.sectors; sector++)
        out[sector * quota] = sector * (job.points / job.sectors);
    for (usize n = 1; n < quota; n++) {
        for (usize sector = 0, gpe = 0; sector < job.sectors; sector++) {
            u32 pick = out[sector * quota + n - 1];
            for (usize end = gpe + team; gpe < end; gpe++) push(gpe, pick);
        }
        for (usize sector = 0, gpe = 0; sector < job.sectors; sector++) {
            int best = -1; /* non-negative floats order as their bits do */
            u32 pick = 0;
            for (usize end = gpe + team; gpe < end; gpe++) {
                int bits = pop(gpe);
                u32 index = pop(gpe);
                if (bits > best) best = bits, pick = index;
            }
            out[sector * quota + n] = pick;
        }
    }
}

INLINE Job job_of(const tilesim_job *job) {
    return (Job){ job->size, job->samples, m, k, tilesim_gpes(), job->points, job->scratch, job->picks };
}

void tilesim_gpe(const tilesim_job *given) {
    Job job = job_of(given);
    if (job.sectors >= job.gpes) gpe_alone(job, tilesim_core());
    else gpe_in_team(job, tilesim_core());
}

void tilesim_lcp(const tilesim_job *given) { lcp(job_of(given)); }
