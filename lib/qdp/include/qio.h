// Programs include QIO's header for the names that qdp.h has too. QIO's own functions are absent.
#pragma once

#include <qdp.h>
