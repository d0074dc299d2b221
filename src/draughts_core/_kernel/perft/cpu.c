/* What this CPU, and the system that runs on it, can do. */
#include "count.h"

#if ON_X86 && defined(_MSC_VER)
#include <immintrin.h>
#include <intrin.h>

/* clang-cl comes here too, as its __builtin_cpu_supports would need compiler-rt. */
TARGETING("xsave") InstructionSet detect_instruction_set(void) {
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    if (!(basic[2] >> 23 & 1)) return ANY_CPU;
    /* The system must also save the wide registers. */
    unsigned long long saved = basic[2] >> 27 & 1 ? _xgetbv(0) : 0;
    if ((saved & 0x06) != 0x06 || !(extended[1] >> 5 & 1) || !(extended[1] >> 3 & 1)) return SCALAR;
    bool has_512 = (saved & 0xe0) == 0xe0 && extended[1] >> 16 & 1 && extended[1] >> 30 & 1 && extended[2] >> 14 & 1;
    return has_512 ? WIDE_VECTORS : VECTORS;
}
#elif ON_X86
InstructionSet detect_instruction_set(void) {
    if (!__builtin_cpu_supports("popcnt")) return ANY_CPU;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi")) return SCALAR;
    bool has_512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vpopcntdq");
    return has_512 ? WIDE_VECTORS : VECTORS;
}
#else
InstructionSet detect_instruction_set(void) { return ON_ARM ? VECTORS : SCALAR; }
#endif
