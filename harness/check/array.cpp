#include "check/array.hpp"

#include <cmath>

#include "check/detail/parallel.hpp"
#include "check/detail/session.hpp"
#include "check/detail/storage.hpp"

namespace kata {
namespace {

using detail::Random;
using detail::Storage;

/// Calls `write` with `values` as a pointer to the element type.
template <class Write>
void with_type(Element element, void* values, const Write& write) {
  switch (element) {
    case Element::float64:
      return write(static_cast<double*>(values));
    case Element::int32:
      return write(static_cast<int*>(values));
    case Element::bfloat16:
      return write(static_cast<Bfloat16*>(values));
    default:
      return write(static_cast<float*>(values));
  }
}

}  // namespace

double uniform(double low, double high) { return detail::session().test.random.uniform(low, high); }

Buffer::Buffer(std::string name, Element element, Shape shape, Layout layout, Values values)
    : storage_(std::make_unique<Storage>(std::move(name), element, shape, layout,
                                         Storage::Role::random_input)),
      contents_(&storage_->contents()) {
  const std::uint64_t seed = detail::session().test.random.next();
  const bool whole = values.whole || element == Element::int32;
  detail::in_parallel(shape.size(), [&](std::size_t begin, std::size_t end) {
    with_type(element, storage_->given(), [=]<class T>(T* out) {
      Random random(seed);
      random.skip(begin);
      for (std::size_t i = begin; i < end; ++i)
        out[i] = static_cast<T>(whole ? std::floor(random.uniform(values.low, values.high + 1))
                                      : random.uniform(values.low, values.high));
    });
  });
}

Buffer::Buffer(std::string name, Element element, Shape shape, Layout layout,
               const ValueAt& value_at)
    : storage_(std::make_unique<Storage>(std::move(name), element, shape, layout,
                                         Storage::Role::structured_input)),
      contents_(&storage_->contents()) {
  with_type(element, storage_->given(), [&]<class T>(T* out) {
    for (int row = 0; row < shape.rows; ++row)
      for (int col = 0; col < shape.cols; ++col) *out++ = static_cast<T>(value_at(row, col));
  });
}

Buffer::Buffer(std::string name, Element element, Shape shape, Layout layout)
    : storage_(std::make_unique<Storage>(std::move(name), element, shape, layout,
                                         Storage::Role::output)),
      contents_(&storage_->contents()) {}

Buffer::~Buffer() = default;

int Buffer::stride() const { return storage_->stride(); }

std::size_t Buffer::pitch() const { return storage_->pitch(); }

double Buffer::got(int row, int col) const { return storage_->got(row, col); }

void* Buffer::pointer() const { return storage_->pointer(); }

}  // namespace kata
