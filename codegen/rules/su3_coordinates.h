// Eight real coordinates for SU(3), with no branch, root or angle in the way back.
//
// The first row a is a point of the 5-sphere, stored as its stereographic projection y from the
// point -e0. With u = (1 + i y1, y2 + i y3, y4 + i y5) and d = 1 / |u|^2, a = 2 d u - e0, and the
// rows
//
//   r_k = e_k - 2 d conj(u_k / u_0) u,   k = 1, 2
//
// complete it to a unitary matrix. The second row is p r_1 + q r_2, and (p, q), a point of the
// 3-sphere, is stored in the same way. Near a pole the coordinates grow, but as floating-point
// numbers they stay accurate. The unit matrix has all eight 0.
#pragma once

#include <vector>

#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

std::vector<ir::Value> su3Coordinates(const Block& matrix);

/// The first two rows.
Block su3Rows(const std::vector<ir::Value>& coordinates);

}  // namespace latjit::detail
