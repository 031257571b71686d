// QDP++'s interface in the namespace QDP, for programs that were written for it. See docs/qdp.md.
#pragma once

#include <latjit/qdp/arrays.h>
#include <latjit/qdp/layout.h>
#include <latjit/qdp/names.h>
#include <latjit/qdp/program.h>
#include <latjit/qdp/streams.h>
#include <latjit/qdp/timing.h>
#include <latjit/qdp/traits.h>

// Programs count on qdp.h for these.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>
