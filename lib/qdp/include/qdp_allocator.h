// A part of QDP++ that programs may include by itself.
#pragma once

#include <qdp.h>
