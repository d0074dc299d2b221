/* The intrinsics of AVX2 and AVX-512. */
#include <immintrin.h>

/* Before version 19, clang-cl declares only those that the whole file is built for. */
#if defined(_MSC_VER) && defined(__clang__) && __clang_major__ < 19
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <bmiintrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
#include <avx512vpopcntdqintrin.h>
#endif
