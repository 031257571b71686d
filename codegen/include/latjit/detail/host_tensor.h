// Tensor operations on host values, by the same rules as in kernels. Needs no initialisation.
#pragma once

#include <latjit/detail/op.h>
#include <latjit/detail/site_type.h>

#include <initializer_list>

namespace latjit::detail {

/// The words of a host value, in the order of `SiteType`. A Boolean is a C++ bool here.
struct HostOperand {
  SiteType type;
  const void* words;
};

void evaluateOnHost(Op op, int imm, SiteType type, void* result,
                    std::initializer_list<HostOperand> operands);

}  // namespace latjit::detail
