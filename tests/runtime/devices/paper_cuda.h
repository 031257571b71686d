// Stand-ins for the CUDA driver and NVRTC, which compute nothing. There are two GPUs. A call that
// needs a context fails unless that of the GPU whose context was retained is current.
#pragma once

/// As cudaSetDevice and cudaGetDevice; -1 for none.
int& paperCurrentGpu();
int paperLaunches();
/// How many sources with `__maxnreg__` the compiler has been given. It refuses them all.
int paperRefusals();
