// `latjit gluons`: the cross section of gluon scattering at a hadron collider.
#pragma once

#include <latjit/gluons/scattering.h>
#include <latjit/io/parton_grid.h>

#include <optional>
#include <string>

namespace latjit::cli {

struct GluonsOptions {
  ScatteringParams params;
  struct {
    std::string set;
    std::optional<int> member;
  } densities;
  std::string events = "1e6";
  std::string seed = "1";
  std::string scale = "91.188";
  std::string precision = "double";
  std::optional<std::string> output;
  bool json = false;
};

void gluons(const GluonsOptions& options);

}  // namespace latjit::cli
