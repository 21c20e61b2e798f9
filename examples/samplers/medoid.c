/* Cuts the cloud into a run for each sample. Of a run's first `look` points, it picks the one nearest to their mean. */
#include <tilesim.h>

TILESIM_PARAMETER(size_t, look, 16, 1, 1 << 20);

static size_t medoid(const tilesim_point *points, size_t count) {
    float x = 0, y = 0, z = 0, nearest = __builtin_inff();
    for (size_t i = 0; i < count; i++) x += points[i].x, y += points[i].y, z += points[i].z;
    x /= count, y /= count, z /= count;

    size_t best = 0;
    for (size_t i = 0; i < count; i++) {
        float dx = points[i].x - x, dy = points[i].y - y, dz = points[i].z - z;
        float distance = dx * dx + dy * dy + dz * dz;
        if (distance < nearest) nearest = distance, best = i;
    }
    return best;
}

void tilesim_gpe(const tilesim_job *job) {
    tilesim_range mine = tilesim_share(job->samples);
    for (size_t n = mine.first; n < mine.end; n++) {
        size_t first = n * job->size / job->samples, count = (n + 1) * job->size / job->samples - first;
        job->picks[n] = first + medoid(job->points + first, count < look ? count : look);
    }
    tilesim_flush(job->picks + mine.first, (mine.end - mine.first) * sizeof *job->picks);
    if (tilesim_core() == 0 && job->samples * look < job->size) *job->untouched = job->size - job->samples * look;
}
