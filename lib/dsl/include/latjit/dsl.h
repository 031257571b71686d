// The language: QDP++'s types and functions, compiled at run time. See docs/reference/language.md.
#pragma once

#include <latjit/dsl/algebra.h>
#include <latjit/dsl/any_field.h>
#include <latjit/dsl/array_algebra.h>
#include <latjit/dsl/arrays.h>
#include <latjit/dsl/batch.h>
#include <latjit/dsl/colour.h>
#include <latjit/dsl/explain.h>
#include <latjit/dsl/field.h>
#include <latjit/dsl/functions.h>
#include <latjit/dsl/fuse.h>
#include <latjit/dsl/layout.h>
#include <latjit/dsl/names.h>
#include <latjit/dsl/random.h>
#include <latjit/dsl/reductions.h>
#include <latjit/dsl/related.h>
#include <latjit/dsl/scalar.h>
#include <latjit/dsl/shift.h>
#include <latjit/dsl/sites.h>
#include <latjit/dsl/spin.h>
#include <latjit/dsl/subset.h>
#include <latjit/error.h>
#include <latjit/options.h>
#include <latjit/ranks.h>
