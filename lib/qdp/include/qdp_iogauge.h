// QDP++'s header for readArchiv and writeArchiv.
#pragma once

#include <latjit/qdp/nersc_io.h>
#include <qdp.h>
