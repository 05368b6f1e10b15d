/* The integer types and launch limits that host code and device code share. */
#ifndef QK_LAUNCH_H
#define QK_LAUNCH_H

/* Every target is LP64 or OpenCL C, so these have one size everywhere and need no header. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;
typedef int i32;
typedef long i64;

#define QK_MAX_BUFFERS 8
#define QK_MAX_USERS_ITEMS 1024
#define QK_MAX_ARGS_BYTES 768    /* with the buffers, under the 1,024 bytes that OpenCL guarantees */
#define QK_MAX_TABLE_BYTES 32768 /* half the constant memory that CUDA and OpenCL guarantee */

#endif
