// <Monomials>, <Hamiltonian> and <MDIntegrator>.
#pragma once

#include <latjit/hmc/trajectory.h>

#include <map>

#include "hmc/monomial_kinds.h"
#include "memory_estimate.h"

namespace latjit::detail::chroma {

struct Dynamics {
  HybridMonteCarlo hmc;
  std::map<const Monomial*, std::string> ids;
  std::map<const Monomial*, std::string> groups;                   // in the log
  std::map<const Monomial*, std::shared_ptr<Monomial>> evenParts;  // of those that have one
  MemoryUse memory;                                                // of a trajectory
};

/// `group` holds all three.
Dynamics readDynamics(const XmlElement& group, const MonomialContext& context);

}  // namespace latjit::detail::chroma
