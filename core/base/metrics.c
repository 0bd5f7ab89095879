#include "base/metrics.h"

#include "base/memory.h"

struct hg_metrics hg_metrics;

const int64_t hg_bucket_bounds_us[HG_BUCKETS] = {
    250,    1000,    2500,    5000,    10000,    25000,    50000,     100000,   250000,
    500000, 1000000, 2500000, 5000000, 10000000, 30000000, 300000000, HG_NEVER,
};

void hg_histogram_observe(struct hg_histogram *histogram, int64_t time_us)
{
    size_t bucket = 0;

    while (time_us > hg_bucket_bounds_us[bucket])
        bucket++;
    hg_metric_add(&histogram->buckets[bucket], 1);
    hg_metric_add(&histogram->sum_us, HG_MAX(time_us, 0));
}

int64_t hg_buckets_quantile(const int64_t counts[HG_BUCKETS], double fraction)
{
    double rank = 0;
    int64_t lower = 0;

    for (size_t i = 0; i < HG_BUCKETS; i++)
        rank += fraction * (double)counts[i];
    if (rank == 0)
        return HG_NEVER;
    for (size_t i = 0; i < HG_BUCKETS - 1; lower = hg_bucket_bounds_us[i++]) {
        double count = (double)counts[i];

        if (rank <= count)
            return lower + (int64_t)(rank / count * (double)(hg_bucket_bounds_us[i] - lower));
        rank -= count;
    }
    return lower;
}
