// QDP++'s interface in the namespace QDP, for programs written for it. See docs/how-to/qdp.md.
#pragma once

#include <latjit/qdp/arrays.h>
#include <latjit/qdp/binary_io.h>
#include <latjit/qdp/functions.h>
#include <latjit/qdp/host_loops.h>
#include <latjit/qdp/layout.h>
#include <latjit/qdp/map.h>
#include <latjit/qdp/names.h>
#include <latjit/qdp/program.h>
#include <latjit/qdp/scidac_io.h>
#include <latjit/qdp/singleton.h>
#include <latjit/qdp/site_algebra.h>
#include <latjit/qdp/spin.h>
#include <latjit/qdp/streams.h>
#include <latjit/qdp/sub_lattice.h>
#include <latjit/qdp/text_io.h>
#include <latjit/qdp/timing.h>
#include <latjit/qdp/traits.h>
#include <latjit/qdp/xml.h>

#ifdef LATJIT_AS_QDPXX
#include <latjit/qdp/jit.h>
#endif

// Programs count on qdp.h for these.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>
