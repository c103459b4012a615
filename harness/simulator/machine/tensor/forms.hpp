/// @file
/// Reads the names of the tensor instructions. Each function gives nothing for an unknown form.
#pragma once

#include <optional>

#include "simulator/machine/tensor/product.hpp"
#include "simulator/machine/tensor/transfer.hpp"
#include "simulator/ptx/opcode.hpp"

namespace kata::sim::tensor {

/// The types of its matrices, in order.
std::vector<Element> elements_named(const ptx::Opcode& opcode);

/// `mma` and `wmma.mma`.
std::optional<Product> find_product(const ptx::Opcode& opcode);

/// `wmma.load` and `wmma.store`.
std::optional<Transfer> find_transfer(const ptx::Opcode& opcode);

}  // namespace kata::sim::tensor
