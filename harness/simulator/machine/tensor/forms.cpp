#include "simulator/machine/tensor/forms.hpp"

#include <algorithm>
#include <sstream>

namespace kata::sim::tensor {
namespace {

struct NamedShape {
  std::string_view name;
  Shape shape;
};

constexpr NamedShape shapes[] = {
    {"m16n16k16", {16, 16, 16}}, {"m32n8k16", {32, 8, 16}},   {"m8n32k16", {8, 32, 16}},
    {"m16n16k8", {16, 16, 8}},   {"m8n8k4", {8, 8, 4}},       {"m8n8k16", {8, 8, 16}},
    {"m8n8k32", {8, 8, 32}},     {"m8n8k128", {8, 8, 128}},   {"m16n8k4", {16, 8, 4}},
    {"m16n8k8", {16, 8, 8}},     {"m16n8k16", {16, 8, 16}},   {"m16n8k32", {16, 8, 32}},
    {"m16n8k64", {16, 8, 64}},   {"m16n8k128", {16, 8, 128}}, {"m16n8k256", {16, 8, 256}}};

struct NamedElement {
  std::string_view name;
  Element element;
};

constexpr Element f16{16, FloatFormat::f16};
constexpr NamedElement elements[] = {{"f16", f16},
                                     {"bf16", {16, FloatFormat::bf16}},
                                     {"tf32", {32, FloatFormat::tf32}},
                                     {"f32", {32, FloatFormat::f32}},
                                     {"f64", {64, FloatFormat::f64}},
                                     {"e4m3", {8, {}, false, ByteFloat::e4m3}},
                                     {"e5m2", {8, {}, false, ByteFloat::e5m2}},
                                     {"s32", {32, {}, true}},
                                     {"s8", {8, {}, true}},
                                     {"u8", {8}},
                                     {"s4", {4, {}, true}},
                                     {"u4", {4}},
                                     {"b1", {1}}};

struct Name {
  Shape shape;
  std::vector<Element> elements;
};

/// Nothing if there is no shape, or a part that is no shape, element or one of `words`.
std::optional<Name> read_name(const ptx::Opcode& opcode,
                              std::initializer_list<std::string_view> words) {
  Name name;
  std::istringstream parts(opcode.text());
  for (std::string part; std::getline(parts, part, '.');) {
    const auto* const shape = std::ranges::find(shapes, part, &NamedShape::name);
    const auto* const element = std::ranges::find(elements, part, &NamedElement::name);
    if (shape != std::end(shapes))
      name.shape = shape->shape;
    else if (element != std::end(elements))
      name.elements.push_back(element->element);
    else if (std::ranges::find(words, part) == words.end())
      return std::nullopt;
  }
  if (name.shape == Shape{}) return std::nullopt;
  return name;
}

/// Whether the fragment is whole tiles. Volta's m8n8k4 on halves, which is four products, is not.
bool fits(Role role, Shape shape, const Element& element) {
  if (role == Role::accumulator) return element.bits >= 16;
  return shape.k % (4 * std::max(32 / element.bits, 1)) == 0;
}

}  // namespace

std::vector<Element> elements_named(const ptx::Opcode& opcode) {
  std::vector<Element> named;
  std::istringstream parts(opcode.text());
  for (std::string part; std::getline(parts, part, '.');)
    if (const auto* element = std::ranges::find(elements, part, &NamedElement::name);
        element != std::end(elements))
      named.push_back(element->element);
  return named;
}

std::optional<Product> find_product(const ptx::Opcode& opcode) {
  auto name = read_name(opcode, {"wmma", "mma", "sync", "aligned", "row", "col", "rn", "satfinite",
                                 "and", "xor", "popc"});
  if (!name) return std::nullopt;
  // WMMA on halves names only the types of D and C.
  if (name->elements.size() == 2) name->elements.insert(name->elements.begin() + 1, 2, f16);
  if (name->elements.size() != 4) return std::nullopt;

  const Shape shape = name->shape;
  const Element &d = name->elements[0], &a = name->elements[1], &b = name->elements[2],
                &c = name->elements[3];
  const bool saturate = opcode.has("satfinite"), integral = !d.format;
  if (!fits(Role::a, shape, a) || !fits(Role::b, shape, b) || !fits(Role::accumulator, shape, c) ||
      !fits(Role::accumulator, shape, d) || (saturate && !integral))
    return std::nullopt;
  if (integral && (a.format || b.format || c.format || a.bits > 8 || b.bits > 8))
    return std::nullopt;
  return Product{{Role::a, shape, a},           {Role::b, shape, b}, {Role::accumulator, shape, c},
                 {Role::accumulator, shape, d}, opcode.has("xor"),   saturate};
}

std::optional<Transfer> find_transfer(const ptx::Opcode& opcode) {
  const auto name = read_name(opcode, {"wmma", "load", "store", "a", "b", "c", "d", "sync",
                                       "aligned", "row", "col", "global", "shared", "shared::cta"});
  if (!name || name->elements.size() != 1 || opcode.has("store") != opcode.has("d"))
    return std::nullopt;
  const Role role = opcode.has("a") ? Role::a : opcode.has("b") ? Role::b : Role::accumulator;
  if (!fits(role, name->shape, name->elements[0])) return std::nullopt;
  return Transfer({role, name->shape, name->elements[0]}, opcode.has("col"));
}

}  // namespace kata::sim::tensor
