/* The kernel language (kernels/language.h) in OpenCL C 1.2. The driver gets this text and then a module's, so
 * it includes nothing. The back end defines QK_PTX for NVIDIA's compiler, which takes inline PTX,
 * QK_OCLGRIND for that emulator, QK_ROLLED for any other device that is no GPU, and QK_FOLD for a kernel that
 * may have too few work-items. */
#define QK_OPENCL 1
#define QK_VECTOR_BYTES 0

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT ON

#define QK_GLOBAL __global
#define QK_LOCAL __local
#define QK_CONSTANT __constant
#define QK_FUNCTION static inline __attribute__((always_inline, unused))
#ifdef QK_OCLGRIND /* which lacks an intrinsic that its compiler leaves around calls that return a struct */
#define QK_CALLED_FUNCTION QK_FUNCTION
#else
#define QK_CALLED_FUNCTION static __attribute__((noinline, unused))
#endif
#define QK_IN_MEMORY(pointer) ((void)0)
#define QK_NO_UNROLL _Pragma("unroll 1")

/* Unrolling keeps arrays in a GPU's registers. A CPU has too few for that, and PoCL needs minutes to compile
 * a large unrolled kernel. */
#ifdef QK_ROLLED
#define QK_UNROLL QK_NO_UNROLL
#else
#define QK_UNROLL _Pragma("unroll")
#endif

/* The host cannot add to a buffer's handle, so offsets come separately. The types of the table and of shared
 * memory give their alignment. */
#define QK_PARAMETERS(Args)                                                                                  \
    __global uchar *qk_buffer0, __global uchar *qk_buffer1, __global uchar *qk_buffer2,                      \
        __global uchar *qk_buffer3, __global uchar *qk_buffer4, __global uchar *qk_buffer5,                  \
        __global uchar *qk_buffer6, __global uchar *qk_buffer7, const ulong8 qk_offset,                      \
        __constant uint4 *qk_table, __local uint4 *qk_shared, const Args args

/* NVIDIA's compiler forgets a struct's alignment when one is passed straight from memory to a function, and
 * then fetches each byte on its own, unless it knows that of the address. */
#define QK_ALIGNED(space, T, address) ((space T *)(address))
#ifdef QK_PTX
#if __has_builtin(__builtin_assume)
#define QK_ALIGNER(space)                                                                                    \
    QK_FUNCTION space uchar *qk_aligned##space(space uchar *address, ulong alignment) {                      \
        __builtin_assume(((ulong)address & (alignment - 1)) == 0);                                           \
        return address;                                                                                      \
    }
QK_ALIGNER(__global)
QK_ALIGNER(__constant)
#undef QK_ALIGNED
#define QK_ALIGNED(space, T, address) ((space T *)qk_aligned##space((space uchar *)(address), __alignof__(T)))
#endif
#endif

#define QK_BUFFER_AT(k, T) QK_ALIGNED(__global, T, qk_buffer##k + qk_offset.s##k)
#define QK_TABLE(T) QK_ALIGNED(__constant, T, qk_table)
#define QK_SHARED(T) ((__local T *)qk_shared)

/* On a CPU one work-item runs the whole group, as in our own back end, and the launch's global offset carries
 * the number of items. PoCL would otherwise compile each kernel again for each group size, taking minutes for
 * some.
 *
 * The body is a function of its own that calls no work-item function, so PoCL leaves its loops alone. Version
 * 7.1 rearranges those in a kernel itself, and then runs some of them twice. */
#ifdef QK_ROLLED
#define QK_BODY(body, Args)                                                                                  \
    QK_CALLED_FUNCTION void body(QK_PARAMETERS(Args), const uint qk_group, const uint qk_groups,             \
                                 const uint qk_items)
#define QK_ENTRY(name, Args, max_items)                                                                      \
    QK_BODY(qk_body_of_##name, Args);                                                                        \
    __kernel void qk_##name(QK_PARAMETERS(Args)) {                                                           \
        qk_body_of_##name(qk_buffer0, qk_buffer1, qk_buffer2, qk_buffer3, qk_buffer4, qk_buffer5,            \
                          qk_buffer6, qk_buffer7, qk_offset, qk_table, qk_shared, args,                      \
                          (uint)get_group_id(0), (uint)get_num_groups(0), (uint)get_global_offset(0));       \
    }                                                                                                        \
    QK_BODY(qk_body_of_##name, Args)
#define QK_GROUP qk_group
#define QK_GROUPS qk_groups
#else
#define QK_ENTRY(name, Args, max_items) __kernel void qk_##name(QK_PARAMETERS(Args))
#define QK_GROUP ((uint)get_group_id(0))
#define QK_GROUPS ((uint)get_num_groups(0))
#endif

#ifdef QK_ROLLED
#define QK_ITEMS qk_items
#define QK_FOR_ITEMS(i)                                                                                      \
    QK_NO_UNROLL                                                                                             \
    for (uint i = 0; i < QK_ITEMS; i++)
#define QK_BARRIER() ((void)0)
#define QK_PRIVATE(T, x) T x[256]
#define QK_OWN(x, i) (x)[i]
#elif defined(QK_FOLD)
/* A work-item runs up to QK_FOLD items in each phase. Their number comes in the same way. */
#define QK_ITEMS ((uint)get_global_offset(0))
#define QK_FOR_ITEMS(i)                                                                                      \
    QK_NO_UNROLL                                                                                             \
    for (uint i = (uint)get_local_id(0); i < QK_ITEMS; i += (uint)get_local_size(0))
#define QK_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define QK_PRIVATE(T, x) T x[QK_FOLD]
#define QK_OWN(x, i) (x)[(i) / (uint)get_local_size(0)]
#else
#define QK_ITEMS ((uint)get_local_size(0))
#define QK_FOR_ITEMS(i) for (uint i = (uint)get_local_id(0), qk_once = 1; qk_once; qk_once = 0, (void)i)
#define QK_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define QK_PRIVATE(T, x) T x
#define QK_OWN(x, i) (x)
#endif

QK_FUNCTION uint qk_popcount(ulong x) {
    return (uint)popcount(x);
}

/* OpenCL 1.2 has no vote, so elsewhere each item decides alone. */
QK_FUNCTION bool qk_any(bool x) {
#ifdef QK_PTX
    uint any;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; "
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(any)
                     : "r"((uint)x));
    return any != 0;
#else
    return x;
#endif
}

QK_FUNCTION uint qk_atomic_add(__global uint *address, uint x) {
    return atomic_add(address, x);
}

QK_FUNCTION uint qk_atomic_add_shared(__local uint *address, uint x) {
    return atomic_add(address, x);
}
