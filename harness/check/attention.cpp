#include "check/attention.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace kata {

Attention::Attention(const std::function<double(int d)>& query, const Vectors& key, int keys,
                     int size) {
  std::vector<double> scaled(size);
  for (int d = 0; d < size; ++d) scaled[d] = query(d) / std::sqrt(size);
  std::vector<Sum<float>> scores(keys);
  double largest = -DBL_MAX, total = 0;
  for (int j = 0; j < keys; ++j) {
    for (int d = 0; d < size; ++d) scores[j].add(scaled[d] * key(j, d));
    largest = std::max(largest, scores[j].value());
  }
  for (const Sum<float>& score : scores) total += std::exp(score.value() - largest);

  // A score's error is its weight's relative error. exp adds a few roundings, and a few more for
  // each unit of distance from the maximum.
  for (const Sum<float>& score : scores) {
    const double distance = largest - score.value(), weight = std::exp(-distance) / total;
    const double error = score.limit() + FLT_EPSILON * (16 + 4 * distance);
    weights_.emplace_back(weight, weight * std::expm1(error));
  }
}

Expected Attention::mix(const Vectors& value, int d) const {
  Sum<float> mixed;
  double inherited = 0, of_total = 0;
  for (int j = 0; const Expected& weight : weights_) {
    const double element = value(j++, d);
    mixed.add(weight.value * element);
    inherited += weight.limit * std::abs(element);
    of_total += weight.limit;
  }
  of_total += rounding_limit(FLT_EPSILON / 2, 1, 1, weights_.size());
  return {mixed.value(), mixed.limit() + inherited + of_total * std::abs(mixed.value()) + FLT_MIN};
}

}  // namespace kata
