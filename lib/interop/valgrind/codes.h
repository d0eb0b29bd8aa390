/* codes.h - the numbers of the requests. Programs have them compiled in, so they never change. */
#ifndef FP_INTEROP_CODES_H
#define FP_INTEROP_CODES_H

#define FP_TOOL_REQUESTS(a, b) ((a) << 24 | (b) << 16)
#define FP_MEMCHECK(number) (FP_TOOL_REQUESTS('M', 'C') + (number))

#define FP_REQUESTS(X) /* its name after VALGRIND_, its code */  \
	X(RUNNING_ON_VALGRIND, 0x1001)                           \
	X(DISCARD_TRANSLATIONS, 0x1002)                          \
	X(REPLACES_MALLOC, 0x1003)                               \
	X(GET_TOOLNAME, 0x1004)                                  \
	X(NON_SIMD_CALL0, 0x1101)                                \
	X(NON_SIMD_CALL1, 0x1102)                                \
	X(NON_SIMD_CALL2, 0x1103)                                \
	X(NON_SIMD_CALL3, 0x1104)                                \
	X(COUNT_ERRORS, 0x1201)                                  \
	X(MONITOR_COMMAND, 0x1202)                               \
	X(CLO_CHANGE, 0x1203)                                    \
	X(MALLOCLIKE_BLOCK, 0x1301)                              \
	X(FREELIKE_BLOCK, 0x1302)                                \
	X(CREATE_MEMPOOL, 0x1303)                                \
	X(DESTROY_MEMPOOL, 0x1304)                               \
	X(MEMPOOL_ALLOC, 0x1305)                                 \
	X(MEMPOOL_FREE, 0x1306)                                  \
	X(MEMPOOL_TRIM, 0x1307)                                  \
	X(MOVE_MEMPOOL, 0x1308)                                  \
	X(MEMPOOL_CHANGE, 0x1309)                                \
	X(MEMPOOL_EXISTS, 0x130a)                                \
	X(RESIZEINPLACE_BLOCK, 0x130b)                           \
	X(PRINTF, 0x1403)                                        \
	X(PRINTF_BACKTRACE, 0x1404)                              \
	X(STACK_REGISTER, 0x1501)                                \
	X(STACK_DEREGISTER, 0x1502)                              \
	X(STACK_CHANGE, 0x1503)                                  \
	X(MAP_IP_TO_SRCLOC, 0x1701)                              \
	X(DISABLE_ERROR_REPORTING, 0x1801)                       \
	X(MAKE_MEM_NOACCESS, FP_MEMCHECK(0))                     \
	X(MAKE_MEM_UNDEFINED, FP_MEMCHECK(1))                    \
	X(MAKE_MEM_DEFINED, FP_MEMCHECK(2))                      \
	X(DISCARD, FP_MEMCHECK(3))                               \
	X(CHECK_MEM_IS_ADDRESSABLE, FP_MEMCHECK(4))              \
	X(CHECK_MEM_IS_DEFINED, FP_MEMCHECK(5))                  \
	X(DO_LEAK_CHECK, FP_MEMCHECK(6))                         \
	X(COUNT_LEAKS, FP_MEMCHECK(7))                           \
	X(GET_VBITS, FP_MEMCHECK(8))                             \
	X(SET_VBITS, FP_MEMCHECK(9))                             \
	X(CREATE_BLOCK, FP_MEMCHECK(10))                         \
	X(MAKE_MEM_DEFINED_IF_ADDRESSABLE, FP_MEMCHECK(11))      \
	X(COUNT_LEAK_BLOCKS, FP_MEMCHECK(12))                    \
	X(ENABLE_ADDR_ERROR_REPORTING_IN_RANGE, FP_MEMCHECK(13)) \
	X(DISABLE_ADDR_ERROR_REPORTING_IN_RANGE, FP_MEMCHECK(14))

#define FP_REQUEST_ID(name, code) FP_REQUEST_##name = (code),
enum fp_request_code { FP_REQUESTS(FP_REQUEST_ID) };

#endif
