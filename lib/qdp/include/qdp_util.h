// Between coordinates and their place in a box, x fastest.
#pragma once

#include <latjit/qdp/arrays.h>

namespace QDP {

multi1d<int> crtesn(int index, const multi1d<int>& extents);
int local_site(const multi1d<int>& coordinates, const multi1d<int>& extents);

}  // namespace QDP
