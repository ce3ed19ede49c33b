package function

import (
	"slices"
	"strings"
)

// otherAggregates are Spark's and Hive's own aggregates that skewscope does not compute.
var otherAggregates = strings.Fields(`approx_count_distinct approx_percentile approx_top_k bitmap_and_agg bitmap_construct_agg
	bitmap_or_agg context_ngrams count_min_sketch histogram_numeric hll_sketch_agg hll_union_agg kurtosis listagg mode ngrams
	percentile_approx percentile_cont percentile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx
	regr_sxy regr_syy schema_of_variant_agg skewness string_agg theta_intersection_agg theta_sketch_agg theta_union_agg`)

// IsOtherAggregate reports whether a name that Lookup does not know is an aggregate all the same. A query with one has
// a row for each group, even though the values are not computed.
func IsOtherAggregate(name string) bool { return slices.Contains(otherAggregates, name) }
