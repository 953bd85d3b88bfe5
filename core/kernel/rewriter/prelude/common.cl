// OpenCL C has no `static` before version 1.2, and a plain `inline` function that is not inlined fails to link.
#define leash_inline inline __attribute__((always_inline))

