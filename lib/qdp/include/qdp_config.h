// The build of QDP++ that qdp.h stands for. The package QDPXX defines LATJIT_AS_QDPXX.
#pragma once

#define QDP_PACKAGE_VERSION "1.46.0"
#define QDP_PACKAGE_STRING "latjit, as qdp++ 1.46.0"

#define QDP_ND 4
#define QDP_NC 3
#define QDP_NS 4
// Programs test this to learn whether there are XML readers and writers.
#define QDP_USE_LIBXML2 1

// The bits of `Real`, and of the other types without F or D.
#ifndef BASE_PRECISION
#define BASE_PRECISION 64
#endif
static_assert(BASE_PRECISION == 32 || BASE_PRECISION == 64, "BASE_PRECISION is 32 or 64");

// Without it, a program may take all sites to be on its own rank.
#ifdef LATJIT_AS_QDPXX
#define ARCH_PARSCALAR 1
#endif
