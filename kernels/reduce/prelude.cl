// What a reduction function can use. The host has defined the sizes, and these:
//
//   LANES     floats in a vector
//   GROUP     work-items in a group
//   SUMS      where a group's outputs are: PER_ITEM, IN_LOCAL or IN_GLOBAL
//   FORM      what the function is given: A_ROW, A_BATCH, or a batch for THE_GROUP to work on together
//   INPUTS, OUTPUTS   the variable list, as members of structures

#define PER_ITEM 0
#define IN_LOCAL 1
#define IN_GLOBAL 2

#define A_ROW 0
#define A_BATCH 1
#define THE_GROUP 2

#define INLINE static inline __attribute__((always_inline))
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#ifndef __cplusplus
#define UNROLL _Pragma("unroll")
#define SPREAD(number) ((Floats)(number))
#endif

#if LANES == 1
typedef float Floats;
#define LOAD(address) (*(address))
#define STORE(value, address) (*(address) = (value))
#elif defined(__clang__) && !defined(__cplusplus)
// PoCL may break vloadn and vstoren into pairs of floats, but keeps these whole.
typedef JOIN(float, LANES) Floats;
typedef struct __attribute__((packed, aligned(4), may_alias)) { Floats value; } Unaligned;
#define ACCESS(space)                                                                                                  \
    INLINE __attribute__((overloadable)) Floats LOAD(space const float* address) {                                     \
        return ((space const Unaligned*)address)->value;                                                               \
    }                                                                                                                  \
    INLINE __attribute__((overloadable)) void STORE(Floats value, space float* address) {                              \
        ((space Unaligned*)address)->value = value;                                                                    \
    }
ACCESS(global)
ACCESS(local)
// Private memory, or any memory where the driver defaults to a later OpenCL C.
ACCESS()
#else
typedef JOIN(float, LANES) Floats;
#define LOAD(address) JOIN(vload, LANES)(0, address)
#define STORE(value, address) JOIN(vstore, LANES)(value, 0, address)
#endif

// A hint for CPUs, whose address may lie outside any buffer.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const void*)(ulong)(address), 0, 2)
#else
#define PREFETCH(address)
#endif

#if GROUP == 1
#define ITEM 0
#define SYNC()
#else
#define ITEM ((int)get_local_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#if SUMS == IN_LOCAL
#define SUMS_SPACE local
#else
#define SUMS_SPACE global
#endif

#define COPIES (SUMS == PER_ITEM && FORM != THE_GROUP ? GROUP : 1)
#define CONTENDED (COPIES < GROUP && FORM != THE_GROUP)

// Types of their own make it a compile error to update a variable in any way but the declared one.
typedef struct { float value; } Sum;
typedef struct { float value; } Min;
typedef struct { float value; } Max;

typedef struct { INPUTS } InputVariables;
typedef struct { OUTPUTS } OutputVariables;
typedef global const InputVariables* Inputs;
typedef SUMS_SPACE OutputVariables* Outputs;

#if CONTENDED
// OpenCL 1.2 has no atomic operations on floats.
#define UPDATE(entry, next)                                                                                            \
    uint seen = 0;                                                                                                     \
    uint expected;                                                                                                     \
    do {                                                                                                               \
        expected = seen;                                                                                               \
        const float old = as_float(expected);                                                                          \
        seen = atomic_cmpxchg((volatile SUMS_SPACE uint*)&(entry).value, expected, as_uint(next));                     \
    } while (seen != expected)
#else
#define UPDATE(entry, next)                                                                                            \
    const float old = (entry).value;                                                                                   \
    (entry).value = (next)
#endif

INLINE void add_to(SUMS_SPACE Sum* entry, float amount) {
    UPDATE(*entry, old + amount);
}

INLINE void lower_to(SUMS_SPACE Min* entry, float number) {
    UPDATE(*entry, number < old ? number : old);
}

INLINE void raise_to(SUMS_SPACE Max* entry, float number) {
    UPDATE(*entry, number > old ? number : old);
}

// C lets a pointer of the wrong type pass with a warning, but not a structure.
#define CHECKED(Type, entry) ((void)sizeof(*(Type*)0 = (entry)), &(entry))
#define ADD(entry, amount) add_to(CHECKED(Sum, entry), amount)
#define KEEP_MIN(entry, number) lower_to(CHECKED(Min, entry), number)
#define KEEP_MAX(entry, number) raise_to(CHECKED(Max, entry), number)

INLINE void add_lanes_to(SUMS_SPACE Sum* first, Floats amounts, int count) {
    if (!CONTENDED && count >= LANES) {
        STORE(LOAD(&first->value) + amounts, &first->value);
        return;
    }
    float lanes[LANES];
    STORE(amounts, lanes);
    for (int lane = 0; lane < min(count, LANES); ++lane) {
        add_to(first + lane, lanes[lane]);
    }
}

// Adds a vector's lanes, but no more than `count` of them, to the entries from `first` on.
#define ADD_LANES(first, amounts, count) add_lanes_to(CHECKED(Sum, first), amounts, count)

#if FORM == A_ROW
INLINE void reduce(global const float* row, Inputs in, Outputs out);
#elif FORM == A_BATCH
INLINE void reduce(global const float* rows, int count, Inputs in, Outputs out);
#else
INLINE void reduce(global const float* rows, int count, Inputs in, Outputs out, local float* scratch);
#endif
