/* crtdbg.h - the Visual C++ debug heap's interface, on fencepost's heap. See fencepost(3).
 *
 * There is nothing to link, and _DEBUG makes no difference. When the program does not run under
 * fencepost, it behaves as a release build: memory is allocated, and the heap is found in order.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef FENCEPOST_CRTDBG_H
#define FENCEPOST_CRTDBG_H

#include "../fencepost.h"

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#define _FREE_BLOCK 0
#define _NORMAL_BLOCK 1
#define _CRT_BLOCK 2
#define _IGNORE_BLOCK 3
#define _CLIENT_BLOCK 4
#define _MAX_BLOCKS 5
#define _BLOCK_TYPE(use) (0xFFFF & (use))
#define _BLOCK_SUBTYPE(use) (0xFFFF & ((use) >> 16))

#define _CRTDBG_ALLOC_MEM_DF 0x01
#define _CRTDBG_DELAY_FREE_MEM_DF 0x02
#define _CRTDBG_CHECK_ALWAYS_DF 0x04
#define _CRTDBG_CHECK_CRT_DF 0x10
#define _CRTDBG_LEAK_CHECK_DF 0x20
#define _CRTDBG_CHECK_DEFAULT_DF 0
#define _CRTDBG_CHECK_EVERY_16_DF (16 << 16)
#define _CRTDBG_CHECK_EVERY_128_DF (128 << 16)
#define _CRTDBG_CHECK_EVERY_1024_DF (1024 << 16)
#define _CRTDBG_REPORT_FLAG (-1)

#define _HOOK_ALLOC 1
#define _HOOK_REALLOC 2
#define _HOOK_FREE 3

#define _CRT_WARN 0
#define _CRT_ERROR 1
#define _CRT_ASSERT 2
#define _CRT_ERRCNT 3

#define _CRTDBG_MODE_FILE 0x1
#define _CRTDBG_MODE_DEBUG 0x2
#define _CRTDBG_MODE_WNDW 0x4
#define _CRTDBG_REPORT_MODE (-1)

#define _CRT_RPTHOOK_INSTALL 0
#define _CRT_RPTHOOK_REMOVE 1

#ifdef __cplusplus
#define FENCEPOST_HFILE_(number) reinterpret_cast<_HFILE>(number)
#else
#define FENCEPOST_HFILE_(number) ((_HFILE)(number))
#endif
#define _CRTDBG_INVALID_HFILE FENCEPOST_HFILE_(-1L)
#define _CRTDBG_HFILE_ERROR FENCEPOST_HFILE_(-2L)
#define _CRTDBG_FILE_STDOUT FENCEPOST_HFILE_(-4L)
#define _CRTDBG_FILE_STDERR FENCEPOST_HFILE_(-5L)
#define _CRTDBG_REPORT_FILE FENCEPOST_HFILE_(-6L)

#ifdef __cplusplus
extern "C" {
#endif

/* One of the values above, or a FILE *. */
typedef void *_HFILE;
typedef int (*_CRT_REPORT_HOOK)(int report_type, char *message, int *result);
typedef int (*_CRT_ALLOC_HOOK)(int operation, void *block, size_t size, int use, long request,
			       const unsigned char *file, int line);
typedef void (*_CRT_DUMP_CLIENT)(void *block, size_t size);

typedef struct _CrtMemState {
	fencepost_mark_t pBlockHeader;
	size_t lCounts[_MAX_BLOCKS];
	size_t lSizes[_MAX_BLOCKS];
	size_t lHighWaterCount;
	size_t lTotalCount;
} _CrtMemState;

/* The binary interface, under the same rule as that of <fencepost.h>. */
#define FENCEPOST_CRT_CALLS_ 0x46500002
struct fencepost_crt_calls_ {
	int (*set_flags)(int);
	long (*set_break)(long);
	long *(*break_variable)(void);
	void (*label)(const void *, int, const char *, int);
	int (*identify)(const void *, long *, char **, int *);
	void (*checkpoint)(_CrtMemState *);
	int (*difference)(_CrtMemState *, const _CrtMemState *, const _CrtMemState *);
	void (*dump_statistics)(const _CrtMemState *);
	void (*dump_since)(const _CrtMemState *);
	int (*dump_leaks)(void);
	void (*each_client)(void (*)(void *, void *), void *);
	_CRT_DUMP_CLIENT (*set_dump_client)(_CRT_DUMP_CLIENT);
	int (*set_mode)(int, int);
	_HFILE (*set_file)(int, _HFILE);
	_CRT_REPORT_HOOK (*set_hook)(_CRT_REPORT_HOOK);
	int (*report)(int, char *);
	int (*chain_hook)(int, _CRT_REPORT_HOOK);
	_CRT_ALLOC_HOOK (*set_alloc_hook)(_CRT_ALLOC_HOOK);
	_CRT_ALLOC_HOOK (*alloc_hook)(void);
};

FENCEPOST_CALL_ const struct fencepost_crt_calls_ *fencepost_crt_(void)
{
	struct fencepost_link_ via_;

	return FENCEPOST_CAST_(const struct fencepost_crt_calls_ *,
			       fencepost_connect_(&via_, FENCEPOST_CRT_CALLS_));
}

/* Control */

FENCEPOST_CALL_ int _CrtSetDbgFlag(int flags_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_flags(flags_) : 0;
}

FENCEPOST_CALL_ long _CrtSetBreakAlloc(long request_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_break(request_) : 0;
}

FENCEPOST_CALL_ long *fencepost_crt_break_(void)
{
	static long unheeded_;

	return fencepost_crt_() ? fencepost_crt_()->break_variable() : &unheeded_;
}

#define _crtBreakAlloc (*fencepost_crt_break_())

/* An allocation fails if the hook returns 0. */
FENCEPOST_CALL_ _CRT_ALLOC_HOOK _CrtSetAllocHook(_CRT_ALLOC_HOOK hook_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_alloc_hook(hook_) : FENCEPOST_NULL_;
}

FENCEPOST_CALL_ _CRT_ALLOC_HOOK _CrtGetAllocHook(void)
{
	return fencepost_crt_() ? fencepost_crt_()->alloc_hook() : FENCEPOST_NULL_;
}

/* True means intact. */
FENCEPOST_CALL_ int _CrtCheckMemory(void)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return !calls_ || calls_->check(&via_) == 0;
}

/* Blocks */

/* The block's type and subtype, or -1 if this is not the start of a live block. */
FENCEPOST_CALL_ FENCEPOST_UNREAD_(1) int _CrtReportBlockType(const void *block_)
{
	return fencepost_crt_() ? fencepost_crt_()->identify(block_, FENCEPOST_NULL_,
							     FENCEPOST_NULL_, FENCEPOST_NULL_)
				: -1;
}

FENCEPOST_CALL_ FENCEPOST_UNREAD_(1) int _CrtIsValidHeapPointer(const void *block_)
{
	return !fencepost_crt_() || _CrtReportBlockType(block_) >= 0;
}

FENCEPOST_CALL_ FENCEPOST_UNREAD_(1) int _CrtIsValidPointer(const void *address_, unsigned size_,
							    int writable_)
{
	(void)size_;
	(void)writable_;
	return address_ ? 1 : 0;
}

FENCEPOST_CALL_ int _CrtIsMemoryBlock(void *block_, unsigned size_, long *request_, char **file_,
				      int *line_)
{
	return !fencepost_crt_() ||
	       (fencepost_crt_()->identify(block_, request_, file_, line_) >= 0 &&
		malloc_usable_size(block_) == size_);
}

FENCEPOST_CALL_ void *fencepost_crt_label_(void *block_, int use_, const char *file_, int line_)
{
	if (fencepost_crt_())
		fencepost_crt_()->label(block_, use_, file_, line_);
	return block_;
}

/* A block stays in place only within the room that it has. */
FENCEPOST_CALL_ void *_expand_dbg(void *block_, size_t size_, int use_, const char *file_,
				  int line_)
{
	if (block_ && size_ <= malloc_usable_size(block_))
		return fencepost_crt_label_(block_, use_, file_, line_);
	errno = block_ ? ENOMEM : EINVAL;
	return FENCEPOST_NULL_;
}

FENCEPOST_INLINE_ void *_recalloc_dbg(void *block_, size_t count_, size_t size_, int use_,
				      const char *file_, int line_)
{
	size_t kept_ = malloc_usable_size(block_), room_;

	if (__builtin_mul_overflow(count_, size_, &size_)) {
		errno = ENOMEM;
		return FENCEPOST_NULL_;
	}
	block_ = (realloc)(block_, size_);
	/* glibc's blocks have spare bytes, which the next call will take to be in use. */
	room_ = malloc_usable_size(block_);
	kept_ = kept_ < size_ ? kept_ : size_;
	if (room_ > kept_)
		memset(FENCEPOST_CAST_(char *, block_) + kept_, 0, room_ - kept_);
	return fencepost_crt_label_(block_, use_, file_, line_);
}

/* Macros, so that it is the program's own line that calls the allocator. The parentheses keep
 * _CRTDBG_MAP_ALLOC out. */
#define _malloc_dbg(size, use, file, line) fencepost_crt_label_((malloc)(size), use, file, line)
#define _calloc_dbg(count, size, use, file, line) \
	fencepost_crt_label_((calloc)(count, size), use, file, line)
#define _realloc_dbg(block, size, use, file, line) \
	fencepost_crt_label_((realloc)(block, size), use, file, line)
#define _aligned_malloc_dbg(size, align, file, line) \
	fencepost_crt_label_(memalign(align, size), _NORMAL_BLOCK, file, line)
#define _strdup_dbg(text, use, file, line) \
	FENCEPOST_CAST_(char *, fencepost_crt_label_(__builtin_strdup(text), use, file, line))
#define _wcsdup_dbg(text, use, file, line) \
	FENCEPOST_CAST_(wchar_t *, fencepost_crt_label_((wcsdup)(text), use, file, line))
#define _free_dbg(block, use) ((void)(use), free(block))
#define _aligned_free_dbg(block) free(block)
#define _msize_dbg(block, use) ((void)(use), malloc_usable_size(block))

/* States and dumps */

FENCEPOST_CALL_ void _CrtMemCheckpoint(_CrtMemState *state_)
{
	if (!state_)
		return;
	memset(state_, 0, sizeof(*state_));
	if (fencepost_crt_())
		fencepost_crt_()->checkpoint(state_);
}

FENCEPOST_CALL_ int _CrtMemDifference(_CrtMemState *change_, const _CrtMemState *before_,
				      const _CrtMemState *after_)
{
	if (!change_ || !before_ || !after_)
		return 0;
	if (fencepost_crt_())
		return fencepost_crt_()->difference(change_, before_, after_);
	memset(change_, 0, sizeof(*change_));
	return 0;
}

FENCEPOST_CALL_ void _CrtMemDumpStatistics(const _CrtMemState *state_)
{
	if (state_ && fencepost_crt_())
		fencepost_crt_()->dump_statistics(state_);
}

/* NULL dumps all. */
FENCEPOST_CALL_ void _CrtMemDumpAllObjectsSince(const _CrtMemState *state_)
{
	if (fencepost_crt_())
		fencepost_crt_()->dump_since(state_);
}

/* Dumps whatever is still allocated, reachable or not, and says whether there was any. */
FENCEPOST_CALL_ int _CrtDumpMemoryLeaks(void)
{
	return fencepost_crt_() ? fencepost_crt_()->dump_leaks() : 0;
}

FENCEPOST_CALL_ void _CrtDoForAllClientObjects(void (*visit_)(void *, void *), void *context_)
{
	if (visit_ && fencepost_crt_())
		fencepost_crt_()->each_client(visit_, context_);
}

FENCEPOST_CALL_ _CRT_DUMP_CLIENT _CrtSetDumpClient(_CRT_DUMP_CLIENT dump_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_dump_client(dump_) : FENCEPOST_NULL_;
}

/* Reports */

FENCEPOST_CALL_ int _CrtSetReportMode(int type_, int mode_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_mode(type_, mode_) : 0;
}

FENCEPOST_CALL_ _HFILE _CrtSetReportFile(int type_, _HFILE file_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_file(type_, file_) : FENCEPOST_NULL_;
}

FENCEPOST_CALL_ _CRT_REPORT_HOOK _CrtSetReportHook(_CRT_REPORT_HOOK hook_)
{
	return fencepost_crt_() ? fencepost_crt_()->set_hook(hook_) : FENCEPOST_NULL_;
}

/* Returns how many times the hook is now installed, or -1. */
FENCEPOST_CALL_ int _CrtSetReportHook2(int mode_, _CRT_REPORT_HOOK hook_)
{
	return fencepost_crt_() ? fencepost_crt_()->chain_hook(mode_, hook_) : 0;
}

#define FENCEPOST_REPORT_SIZE_ 4096

/* Returns 1 if the program should stop. Errors and assertions are shown without fencepost too. */
/* NOLINTBEGIN(cert-dcl50-cpp): the signature is Visual C++'s. */
FENCEPOST_CALL_ __attribute__((__format__(__printf__, 5, 6))) int
_CrtDbgReport(int type_, const char *file_, int line_, const char *module_, const char *format_,
	      ...)
{
	const char *lead_ = type_ == _CRT_ASSERT ? "Assertion failed: " : "";
	char text_[FENCEPOST_REPORT_SIZE_] = "";
	size_t used_;
	va_list arguments_;

	(void)module_;
	if (file_)
		__builtin_snprintf(text_, sizeof(text_), "%.1024s(%d) : %s", file_, line_, lead_);
	else
		__builtin_snprintf(text_, sizeof(text_), "%s", lead_);
	used_ = strlen(text_);
	va_start(arguments_, format_);
	if (format_)
		__builtin_vsnprintf(text_ + used_, sizeof(text_) - used_ - 1, format_, arguments_);
	va_end(arguments_);
	if (type_ == _CRT_ASSERT)
		text_[strlen(text_)] = '\n';

	if (fencepost_crt_())
		return fencepost_crt_()->report(type_, text_);
	if (type_ != _CRT_WARN)
		fputs(text_, stderr);
	return type_ != _CRT_WARN;
}
/* NOLINTEND(cert-dcl50-cpp) */

#ifdef __cplusplus
}
#endif

#define _CrtDbgBreak() abort()

#ifdef NDEBUG
#define FENCEPOST_REPORT_IF_(condition, arguments) ((void)0)
#else
#define FENCEPOST_REPORT_IF_(condition, arguments) \
	((condition) && _CrtDbgReport arguments == 1 ? _CrtDbgBreak() : (void)0)
#endif
#define FENCEPOST_ASSERT_(truth, format, text) \
	FENCEPOST_REPORT_IF_(!(truth),         \
			     (_CRT_ASSERT, __FILE__, __LINE__, FENCEPOST_NULL_, format, text))
#define FENCEPOST_RPT_(arguments) FENCEPOST_REPORT_IF_(1, arguments)
#define FENCEPOST_NOWHERE_ FENCEPOST_NULL_, 0, FENCEPOST_NULL_
#define FENCEPOST_HERE_ __FILE__, __LINE__, FENCEPOST_NULL_

#ifndef _ASSERT
#define _ASSERT(truth) FENCEPOST_ASSERT_(truth, "%s", #truth)
#endif
#ifndef _ASSERTE
#define _ASSERTE(truth) FENCEPOST_ASSERT_(truth, "%s", #truth)
#endif
#define _ASSERT_EXPR(truth, wide_text) FENCEPOST_ASSERT_(truth, "%ls", wide_text)

#define _RPT0(type, text) FENCEPOST_RPT_((type, FENCEPOST_NOWHERE_, "%s", text))
#define _RPT1(type, format, a) FENCEPOST_RPT_((type, FENCEPOST_NOWHERE_, format, a))
#define _RPT2(type, format, a, b) FENCEPOST_RPT_((type, FENCEPOST_NOWHERE_, format, a, b))
#define _RPT3(type, format, a, b, c) FENCEPOST_RPT_((type, FENCEPOST_NOWHERE_, format, a, b, c))
#define _RPT4(type, format, a, b, c, d) \
	FENCEPOST_RPT_((type, FENCEPOST_NOWHERE_, format, a, b, c, d))
#define _RPTF0(type, text) FENCEPOST_RPT_((type, FENCEPOST_HERE_, "%s", text))
#define _RPTF1(type, format, a) FENCEPOST_RPT_((type, FENCEPOST_HERE_, format, a))
#define _RPTF2(type, format, a, b) FENCEPOST_RPT_((type, FENCEPOST_HERE_, format, a, b))
#define _RPTF3(type, format, a, b, c) FENCEPOST_RPT_((type, FENCEPOST_HERE_, format, a, b, c))
#define _RPTF4(type, format, a, b, c, d) FENCEPOST_RPT_((type, FENCEPOST_HERE_, format, a, b, c, d))

#ifdef __cplusplus
#pragma push_macro("new")
#undef new
extern "C++" {
#include <cstdlib>
#include <new>

#define FENCEPOST_OPERATOR_ inline __attribute__((__always_inline__))

/* For new (_NORMAL_BLOCK, __FILE__, __LINE__) T. They go through the ordinary operators, which the
 * program may have replaced. */
FENCEPOST_OPERATOR_ void *operator new(size_t size_, int use_, const char *file_, int line_)
{
	return fencepost_crt_label_(::operator new(size_), use_, file_, line_);
}

FENCEPOST_OPERATOR_ void *operator new[](size_t size_, int use_, const char *file_, int line_)
{
	return fencepost_crt_label_(::operator new[](size_), use_, file_, line_);
}

/* Called when the constructor throws. */
FENCEPOST_OPERATOR_ void operator delete(void *block_, int /*use*/, const char * /*file*/,
					 int /*line*/)
{
	::operator delete(block_);
}

FENCEPOST_OPERATOR_ void operator delete[](void *block_, int /*use*/, const char * /*file*/,
					   int /*line*/)
{
	::operator delete[](block_);
}

/* So that std::malloc survives _CRTDBG_MAP_ALLOC. */
namespace std /* NOLINT(cert-dcl58-cpp) */
{
using ::fencepost_crt_label_;
}
}
#pragma pop_macro("new")
#endif

#ifdef _CRTDBG_MAP_ALLOC
#define malloc(size) _malloc_dbg(size, _NORMAL_BLOCK, __FILE__, __LINE__)
#define calloc(count, size) _calloc_dbg(count, size, _NORMAL_BLOCK, __FILE__, __LINE__)
#define realloc(block, size) _realloc_dbg(block, size, _NORMAL_BLOCK, __FILE__, __LINE__)
#define strdup(text) _strdup_dbg(text, _NORMAL_BLOCK, __FILE__, __LINE__)
#define wcsdup(text) _wcsdup_dbg(text, _NORMAL_BLOCK, __FILE__, __LINE__)
/* Ported code has often defined these already. */
#ifndef _strdup
#define _strdup(text) strdup(text)
#endif
#ifndef _wcsdup
#define _wcsdup(text) wcsdup(text)
#endif
#ifndef _recalloc
#define _recalloc(block, count, size) \
	_recalloc_dbg(block, count, size, _NORMAL_BLOCK, __FILE__, __LINE__)
#endif
#ifndef _expand
#define _expand(block, size) _expand_dbg(block, size, _NORMAL_BLOCK, __FILE__, __LINE__)
#endif
#ifndef _msize
#define _msize(block) _msize_dbg(block, _NORMAL_BLOCK)
#endif
#ifndef _aligned_malloc
#define _aligned_malloc(size, align) _aligned_malloc_dbg(size, align, __FILE__, __LINE__)
#endif
#ifndef _aligned_free
#define _aligned_free(block) _aligned_free_dbg(block)
#endif
#endif

#endif
